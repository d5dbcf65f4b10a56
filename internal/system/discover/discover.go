// Package discover finds what a first run could use on this machine. It looks at names only: it opens no mail and calls nothing.
package discover

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// Found is what is there.
type Found struct {
	Claude    bool      `json:"claude_code"`
	Ollama    bool      `json:"ollama"`
	Mailboxes []Mailbox `json:"mailboxes"` // the most lately changed first
	Records   []string  `json:"decision_records"`
}

// A Mailbox is mail that a program keeps on this machine.
type Mailbox struct {
	Program string `json:"program"`
	Path    string `json:"path"`

	changed time.Time
}

const mostMailboxes = 6

// Look searches the home folder, and a project's if that is given.
func Look(project string) Found {
	onPath := func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	}
	f := Found{Claude: onPath(cmp.Or(os.Getenv("CLAUDE_BINARY"), "claude")), Ollama: onPath("ollama"), Mailboxes: []Mailbox{}, Records: []string{}}
	home, _ := os.UserHomeDir() // without one, nothing is found there
	for program, pattern := range map[string]string{
		"Thunderbird": "{.thunderbird,snap/thunderbird/common/.thunderbird,.var/app/org.mozilla.Thunderbird/.thunderbird,Library/Thunderbird/Profiles," +
			"AppData/Roaming/Thunderbird/Profiles}/*/{ImapMail,Mail}/*/{INBOX,Inbox}",
		"Apple Mail": "Library/Mail/V*/*/INBOX.mbox",
		"Maildir":    "{Maildir,.maildir,Mail,mail,.mail}/{cur,INBOX/cur,*/INBOX/cur,*/Inbox/cur}",
	} {
		for _, path := range matches(home, pattern) {
			if info, err := os.Stat(path); err == nil && (info.IsDir() || info.Size() > 0) {
				f.Mailboxes = append(f.Mailboxes, Mailbox{program, strings.TrimSuffix(path, string(filepath.Separator)+"cur"), info.ModTime()})
			}
		}
	}
	slices.SortFunc(f.Mailboxes, func(a, b Mailbox) int { return cmp.Or(b.changed.Compare(a.changed), cmp.Compare(a.Path, b.Path)) })
	f.Mailboxes = f.Mailboxes[:min(len(f.Mailboxes), mostMailboxes)]
	f.Records = append(f.Records, matches(project, "{,doc/,docs/,documentation/,doc/architecture/,docs/architecture/,architecture/}{adr,adrs,decisions,decision-records,rfcs}")...)
	return f
}

func matches(folder, pattern string) (paths []string) {
	if folder == "" {
		return nil
	}
	found, _ := doublestar.Glob(os.DirFS(folder), pattern) // what cannot be listed is not offered
	for _, name := range found {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}
