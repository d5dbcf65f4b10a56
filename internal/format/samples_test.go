package format

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestPublicMail(t *testing.T) {
	const dir = "../../../shared/data/mail"
	table, err := os.ReadFile(filepath.Join(dir, "expected.tsv"))
	if err != nil {
		t.Skip("shared data is absent")
	}
	distinct := map[string]bool{}
	for _, row := range strings.Split(strings.TrimRight(string(table), "\n"), "\n")[1:] {
		cell := strings.Split(row, "\t")
		name, subject, date, attachments, starts := cell[0], cell[2], cell[3], cell[5], cell[6]
		o := walk(t, filepath.Join(dir, name))
		if strconv.Itoa(len(o.items)) != cell[1] || o.errs != nil {
			t.Errorf("%s: %d items, %q", name, len(o.items), o.errs)
			continue
		}
		first := o.items[0]
		if want, _ := time.Parse(time.RFC3339, date); date != "" && first.Time.Format(time.RFC3339) != want.Format(time.RFC3339) {
			t.Errorf("%s: time %v", name, first.Time)
		}
		if first.Title != subject || !strings.HasPrefix(oneLine(first.Text), starts) {
			t.Errorf("%s: title %q, text %.60q", name, first.Title, first.Text)
		}
		if !strings.Contains(name, ".mbox") {
			var names []string
			for _, a := range first.Attachments {
				names = append(names, strings.ReplaceAll(a.Name, `\`, "")) // the other reader drops backslashes
			}
			if got := strings.Join(names, "|"); got != attachments {
				t.Errorf("%s: attachments %q", name, got)
			}
			continue
		}
		for _, it := range o.items {
			distinct[it.Digest] = true
			if it.Time.IsZero() || it.Author == "" {
				t.Errorf("%s: %s has no time or author", name, it.ExternalID)
			}
		}
	}
	if len(distinct) != 1136 { // of 1,137, one is in its file twice, byte for byte
		t.Errorf("%d distinct messages", len(distinct))
	}
}
