package corpus

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

func take(seed uint64, n int) (messages []Message) {
	for m := range Messages(seed) {
		if messages = append(messages, m); len(messages) == n {
			break
		}
	}
	return messages
}

func TestTheSeedDecidesTheMail(t *testing.T) {
	first := take(1, 20)
	if !reflect.DeepEqual(first, take(1, 20)) || first[0].Text == take(2, 1)[0].Text {
		t.Error("the same seed should give the same mail, and another seed other mail")
	}
}

func TestTheMailLooksLikeMail(t *testing.T) {
	const n = 1000
	var size, replies, total, function float64
	words, senders := map[string]float64{}, map[string]bool{}
	for _, m := range take(1, n) {
		size += float64(len(Mbox(m)))
		senders[m.Author] = true
		if m.Parent != "" {
			replies++
		}
		for word := range strings.FieldsSeq(m.Text) {
			words[strings.ToLower(strings.TrimSuffix(word, "."))]++
			total++
		}
	}
	for word := range strings.FieldsSeq(strings.ToLower(functionWords)) {
		function += words[word]
	}
	for name, c := range map[string]struct{ got, low, high float64 }{
		"bytes a message":         {size / n, 1800, 2200},
		"share of replies":        {replies / n, 0.5, 0.75},
		"authors":                 {float64(len(senders)), 100, authors},
		"distinct words":          {float64(len(words)), 20_000, VocabularySize},
		`share of "the"`:          {words["the"] / total, 0.04, 0.07},
		"share of function words": {function / total, 0.4, 0.55},
	} {
		if c.got < c.low || c.got > c.high {
			t.Errorf("%s: %g, want %g to %g", name, c.got, c.low, c.high)
		}
	}
}

func TestTheProductReadsBothFormats(t *testing.T) {
	want := take(1, 200)
	for name, spell := range map[string]Format{"mail.mbox": Mbox, "mail.jsonl": JSONLines} {
		path := filepath.Join(t.TempDir(), name)
		size, err := WriteFile(path, spell, 1, Size{Messages: len(want)})
		if info, _ := os.Stat(path); err != nil || size != (Size{len(want), info.Size()}) {
			t.Fatalf("%s: wrote %v, %v", name, size, err)
		}
		var texts []string
		for part := range format.Walk(path, format.Options{}) {
			read := part.Parse()
			if read.Err != nil || len(read.Warnings) > 0 {
				t.Fatal(read.Err, read.Warnings)
			}
			texts = append(texts, read.Items[0].Text)
		}
		if !slices.EqualFunc(texts, want, func(text string, m Message) bool { return strings.TrimSpace(text) == strings.TrimSpace(m.Text) }) {
			t.Errorf("%s was not read as written", name)
		}
	}
}
