package format

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// expected gives the rows of what an independent reader found in a folder's files.
func expected(t *testing.T, dir string) (rows [][]string) {
	t.Helper()
	table, err := os.ReadFile(filepath.Join(dir, "expected.tsv"))
	if err != nil {
		t.Skip("shared data is absent")
	}
	for _, row := range strings.Split(strings.TrimRight(string(table), "\n"), "\n")[1:] {
		rows = append(rows, strings.Split(row, "\t"))
	}
	return rows
}

func TestPublicFeeds(t *testing.T) {
	const dir = "../../../../shared/data/feeds"
	for _, cell := range expected(t, dir) {
		name, format, entries, title := cell[0], cell[1], cell[3], cell[5]
		o := walk(t, filepath.Join(dir, name))
		if format == "opml" {
			if o.items != nil || len(o.errs) != 1 || !strings.Contains(o.errs[0], "lists "+entries+" feeds") {
				t.Errorf("%s: got %q", name, o.errs)
			}
			continue
		}
		identities, digests := map[string]bool{}, map[string]bool{}
		for _, it := range o.items {
			identities[it.Identity], digests[it.Digest] = true, true
			if it.Author == "" || strings.Contains(it.Text, "</p>") || strings.Contains(it.Title, "\uFFFD") {
				t.Errorf("%s: %q by %q: %.80q", name, it.Title, it.Author, it.Text)
			}
		}
		if strconv.Itoa(len(identities)) != entries || len(digests) != len(identities) || o.errs != nil {
			t.Errorf("%s: %d identities, %d digests, %q", name, len(identities), len(digests), o.errs)
		} else if o.items[0].Title != title {
			t.Errorf("%s: title %q", name, o.items[0].Title)
		}
	}
}

func TestPublicDocuments(t *testing.T) {
	const dir = "../../../../shared/data/documents"
	letters := func(s string) string { // the other reader loses spaces and punctuation
		return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
	}
	for _, cell := range expected(t, dir) {
		name, starts, ends := cell[0], letters(cell[3]), letters(cell[4])
		o := walk(t, filepath.Join(dir, name))
		if len(o.items) != 1 || o.warnings != nil {
			t.Errorf("%s: %d items, %q, %q", name, len(o.items), o.errs, o.warnings)
			continue
		}
		text := o.items[0].Text
		if name == "footnotes.docx" { // the other reader leaves them out
			var notes string
			if text, notes, _ = strings.Cut(text, "\n"); oneLine(notes) != "A tachyon walks into a bar. Fin." {
				t.Errorf("%s: notes %q", name, notes)
			}
		}
		want, _ := strconv.Atoi(cell[2])
		words := len(strings.Fields(text))
		if strings.Contains(text, " | ") { // each cell has its heading too
			words = min(words, want)
		}
		if !strings.HasPrefix(letters(text), starts) || !strings.HasSuffix(letters(text), ends) || words < want*99/100 || words > want*115/100+2 {
			t.Errorf("%s: %d words, %.80q to %q", name, words, text, text[max(len(text)-80, 0):])
		}
	}
}

func TestPublicMail(t *testing.T) {
	const dir = "../../../../shared/data/mail"
	distinct := map[string]bool{}
	for _, cell := range expected(t, dir) {
		name, subject, date, attachments, starts := cell[0], cell[2], cell[3], cell[5], cell[6]
		o := walk(t, filepath.Join(dir, name))
		o.items = slices.DeleteFunc(o.items, func(it item.Item) bool { return it.Event != nil })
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

const officeSamples = "../../../../shared/data/office"

func allText(items []item.Item) string {
	var texts []string
	for _, it := range items {
		texts = append(texts, it.Title, it.Text)
	}
	return oneLine(strings.Join(texts, " "))
}

func TestPublicOfficeFiles(t *testing.T) {
	for _, cell := range expected(t, officeSamples) {
		name, items, phrase := cell[0], cell[1], cell[2]
		o := walk(t, filepath.Join(officeSamples, name))
		if strconv.Itoa(len(o.items)) != items || o.errs != nil || !strings.Contains(allText(o.items), phrase) {
			t.Errorf("%s: %d items, %q, %.200q", name, len(o.items), o.errs, allText(o.items))
		}
	}
}

// A file of plain lines cannot show that it was cut. Any other must not pass for whole.
func TestACutOffFileIsNamed(t *testing.T) {
	for _, cell := range expected(t, officeSamples) {
		name := filepath.Base(cell[0])
		whole, err := os.ReadFile(filepath.Join(officeSamples, cell[0]))
		if err != nil {
			t.Fatal(err)
		}
		for _, kept := range []int{len(whole) / 3, len(whole) * 3 / 4} {
			readSoundly(t, name, string(whole[:kept]))
			o := read(t, name, string(whole[:kept]))
			if isLines := text.Among(extension(name), ".csv .md .txt .vtt .srt"); !isLines && o.errs == nil && o.warnings == nil &&
				allText(o.items) != allText(read(t, name, string(whole)).items) {
				t.Errorf("%s, cut to %d bytes, lost text in silence", name, kept)
			}
		}
	}
}
