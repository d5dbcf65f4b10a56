package format

import (
	"cmp"
	"strings"
	"time"

	"github.com/mmcdole/gofeed"
	"github.com/mmcdole/gofeed/atom"
	ext "github.com/mmcdole/gofeed/extensions"
	jsonfeed "github.com/mmcdole/gofeed/json"
	"golang.org/x/net/html"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// feedEntry reads a feed's entry i, and the text to digest. With an error, only the text is missing.
func feedEntry(feed *gofeed.Feed, i int, o Options) (it item.Item, tight string, err error) {
	e := feed.Items[i]
	it = item.Item{
		ExternalID: oneLine(e.GUID), Source: o.sourceOr("feed"), Link: oneLine(e.Link), Title: feedTitle(e.Title),
		Author: cmp.Or(feedAuthor(e.Authors), feedTitle(feed.Title)), Time: entryTime(e, o.zone()),
	}
	if feed.FeedType != "rss" { // entries inherit the feed's author; in RSS that is only its editor
		it.Author = cmp.Or(feedAuthor(e.Authors), feedAuthor(feed.Authors), it.Author)
	}
	if it.Link == "" && len(e.Enclosures) > 0 {
		it.Link = oneLine(e.Enclosures[0].URL)
	}
	for _, body := range []struct {
		text  string
		plain bool
	}{{e.Content, hasPlainContent(feed, i)}, {e.Description, feed.FeedType == "json"}, {mediaDescription(e.Extensions["media"]), false}} {
		text := unixLines(clean(body.text))
		if !body.plain && (strings.Contains(text, "<") || hasEntity(text)) {
			var d document
			d, err = article(text)
			text, tight = d.text, strings.TrimSpace(d.tight)
		}
		if it.Text = strings.TrimSpace(text); it.Text != "" || err != nil {
			break
		}
	}
	return it, cmp.Or(tight, it.Text), err
}

func hasPlainContent(feed *gofeed.Feed, i int) bool {
	switch original := feed.OriginalFeed().(type) {
	case *jsonfeed.Feed:
		return original.Items[i].ContentHTML == ""
	case *atom.Feed:
		content := original.Entries[i].Content
		return content != nil && (content.Type == "text" || content.Type == "text/plain")
	}
	return false
}

// mediaDescription finds the text of a video or a photo.
func mediaDescription(media map[string][]ext.Extension) string {
	if group := media["group"]; len(group) > 0 && len(media["description"]) == 0 {
		media = group[0].Children
	}
	if description := media["description"]; len(description) > 0 {
		return description[0].Value
	}
	return ""
}

func hasEntity(s string) bool { return strings.Contains(s, ";") && html.UnescapeString(s) != s }

// feedTitle takes a title for HTML only if it closes a tag, since "Vec<T>" is text.
func feedTitle(s string) string {
	if strings.Contains(s, "</") {
		if d, err := article(s); err == nil {
			return oneLine(d.text)
		}
	}
	if hasEntity(s) {
		s = html.UnescapeString(s)
	}
	return oneLine(s)
}

func feedAuthor(people []*gofeed.Person) string {
	if len(people) == 0 || people[0] == nil {
		return ""
	}
	name, address := feedTitle(people[0].Name), oneLine(people[0].Email)
	if name != "" && address != "" {
		return name + " <" + address + ">"
	}
	return name + address
}

// entryTime prefers our own reading, as gofeed's loses the zone.
func entryTime(e *gofeed.Item, zone *time.Location) time.Time {
	for i, parsed := range []*time.Time{e.PublishedParsed, e.UpdatedParsed} {
		if t := mailTime([]string{e.Published, e.Updated}[i], zone); !t.IsZero() {
			return t
		}
		if parsed != nil && storable(*parsed) {
			return *parsed
		}
	}
	return time.Time{}
}
