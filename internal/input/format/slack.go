package format

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A Slack export has a folder for each conversation, with a file for each day, and lists of people and channels above those.

type slackMessage struct {
	Subtype, User, Username, Text, TS string
	ThreadTS                          string       `json:"thread_ts"`
	Profile                           slackProfile `json:"user_profile"`
	Attachments                       []struct{ Pretext, Title, Text string }
	Files                             []struct{ Name string }
}

type slackProfile struct {
	RealName    string `json:"real_name"`
	Name, Email string
}

var slackPatterns = sync.OnceValue(func() (p struct{ stamp, link, struck *regexp.Regexp }) {
	p.stamp = regexp.MustCompile(`"ts": ?"\d{9,}\.\d{6}"`)
	p.link = regexp.MustCompile(`<([^<>|]*)(?:\|([^<>]*))?>`)
	p.struck = regexp.MustCompile(`(^|\s)~[^~\s](?:[^~\n]*[^~\s])?~`)
	return p
})

func looksLikeSlackDay(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(head), []byte("[")) && slackPatterns().stamp.Match(head) && !bytes.Contains(head, []byte(`"is_archived"`))
}

// isSlackList reports a file at the top of an export, which holds no messages.
func isSlackList(from origin) bool {
	if from.folder == nil || extension(from.name) != ".json" {
		return false
	}
	_, err := fs.Stat(from.folder.files, filepath.ToSlash(filepath.Join(from.folder.path, "channels.json")))
	return err == nil
}

func cutSlackDay(in *input, emit func(Part) bool) {
	data, err := readAll(in)
	var messages []slackMessage
	if err == nil {
		if problem := json.Unmarshal(data, &messages); problem != nil {
			err = fault.Failed(fmt.Sprintf("is a damaged day of a Slack export (%.120s)", oneLine(problem.Error())), "export it again")
		}
	}
	if err != nil {
		emit(failed(in.name, err))
		return
	}
	people, channel := slackPeople(in.folder), oneLine(filepath.Base(filepath.Dir(in.location)))
	for i, m := range messages {
		if it, said := m.item(channel, people, in.options); said && !emit(ready(in.name+": message "+strconv.Itoa(i+1), it)) {
			return
		}
	}
	emit(Part{Where: in.name}) // a day of nothing but notices is not an empty file
}

// item reports false for Slack's own notices, such as that someone has joined.
func (m slackMessage) item(channel string, people map[string]slackProfile, o Options) (item.Item, bool) {
	if strings.HasSuffix(m.Subtype, "_join") || strings.HasSuffix(m.Subtype, "_leave") || text.Among(m.Subtype, "tombstone bot_add bot_remove message_deleted") {
		return item.Item{}, false
	}
	paragraphs := []string{m.Text}
	for _, a := range m.Attachments {
		paragraphs = append(paragraphs, a.Pretext, a.Title, a.Text)
	}
	var p prose
	for _, words := range paragraphs {
		p.paragraph(slackText(words, people))
	}
	person := people[m.User]
	it := item.Item{
		Source: o.sourceOr("slack"), ExternalID: oneLine(m.TS), Text: unixLines(clean(p.out.String())), Standalone: true, Thread: "#" + channel,
		Author: oneLine(cmp.Or(m.Profile.RealName, person.RealName, m.Username, person.Name, m.User)),
	}
	if person.Email != "" {
		it.Author += " <" + oneLine(person.Email) + ">"
	}
	if m.ThreadTS != "" {
		it.Thread += "/" + oneLine(m.ThreadTS)
	}
	if seconds, err := strconv.ParseFloat(m.TS, 64); err == nil && storable(time.Unix(int64(seconds), 0)) {
		it.Time = time.Unix(int64(seconds), 0).In(o.zone())
	}
	for _, f := range m.Files {
		it.Attachments = append(it.Attachments, item.Attachment{Name: oneLine(f.Name)})
	}
	it.Identity, it.Digest = digest("slack", m.User, m.TS), digest("slack", m.User, m.TS, m.Text) // so an edit is a new version
	return it, true
}

// slackText puts names and labels in place of mentions and links, and leaves out what is struck out.
func slackText(written string, people map[string]slackProfile) string {
	written = slackPatterns().link.ReplaceAllStringFunc(written, func(link string) string {
		target, label, _ := strings.Cut(link[1:len(link)-1], "|")
		if id, mention := strings.CutPrefix(target, "@"); mention {
			return "@" + cmp.Or(people[id].RealName, label, id)
		}
		return cmp.Or(label, strings.TrimPrefix(target, "!"))
	})
	return html.UnescapeString(slackPatterns().struck.ReplaceAllString(written, "$1"))
}

// slackDirectories spares reading a large list of people again for each day.
var slackDirectories = sync.OnceValue(func() *lru.Cache[string, map[string]slackProfile] {
	cache, _ := lru.New[string, map[string]slackProfile](1) // the size is valid
	return cache
})

// slackPeople reads the list above a conversation's folder. Without it, people are known by what their messages say.
func slackPeople(conversation *folder) map[string]slackProfile {
	if conversation == nil {
		return nil
	}
	for _, name := range []string{"users.json", "org_users.json"} {
		name = filepath.ToSlash(filepath.Join(conversation.path, "..", name))
		info, err := fs.Stat(conversation.files, name)
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
			continue
		}
		key := fmt.Sprint(conversation.root, name, info.Size(), info.ModTime())
		if people, known := slackDirectories().Get(key); known {
			return people
		}
		var listed []struct {
			ID, Name string
			Profile  slackProfile
		}
		data, _ := fs.ReadFile(conversation.files, name)
		_ = json.Unmarshal(data, &listed) // whoever is missing keeps an id
		people := map[string]slackProfile{}
		for _, person := range listed {
			person.Profile.Name = person.Name
			people[person.ID] = person.Profile
		}
		slackDirectories().Add(key, people)
		return people
	}
	return nil
}
