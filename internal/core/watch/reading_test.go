package watch

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"

	invented "github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
)

func inventedMail(count int) (items []item.Item) {
	for m := range invented.Messages(1) {
		if items = append(items, item.Item{Title: m.Subject, Author: m.Author, Text: m.Text}); len(items) == count {
			break
		}
	}
	return items
}

func BenchmarkRead(b *testing.B) {
	items := inventedMail(10_000)
	for i := 0; b.Loop(); i++ {
		Read(items[i%len(items)]).Release()
	}
}

func TestAReleasedReadingLeavesNoTrace(t *testing.T) {
	items := inventedMail(200)
	var want []*Reading
	for _, it := range items {
		want = append(want, Read(it))
	}
	for i, it := range items {
		r := Read(it)
		if !slices.Equal(r.Terms(), want[i].Terms()) || !slices.Equal(r.Layout(), want[i].Layout()) {
			t.Fatalf("message %d reads differently in used memory", i)
		}
		r.Release()
	}
}

func sentencesOf(r *Reading) (all []string) {
	for i := range r.places {
		all = append(all, r.quote(i, i))
	}
	return all
}

// A reading's notes on each sentence spare the rules most of them.
func TestPassingOverSentencesLosesNothing(t *testing.T) {
	seeded(t)
	words := append(strings.Fields(`The fee fees fee. rises card is It now 12%. 3% nine percent. not laid off layoffs
		https://fee.example/rises`), "\n\n")
	x := NewIndex([]Query{
		{Key: "a", Text: "The fee is 3%"},
		{Key: "b", Tripwires: []tripwire.Tripwire{{Kind: tripwire.Number, Arg: "fee > 5%"}, {Kind: tripwire.Number, Arg: "card fee < 5%"}}},
		{Key: "c", Tripwires: []tripwire.Tripwire{{Kind: tripwire.Mentions, Arg: "fee rises"}, {Kind: tripwire.Mentions, Arg: "layoffs"}, {Kind: tripwire.Mentions, Arg: "off"}}},
	})
	fired := map[string]bool{}
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			r := Read(item.Item{Title: phrases(words, 2).Draw(t, "title"), Text: phrases(words, 30).Draw(t, "body")})
			found := x.Match(r)
			for i := range r.places {
				r.places[i].linked, r.places[i].mayHaveAmount = true, true
			}
			if want := x.Match(r); !slices.Equal(found, want) {
				t.Fatalf("got %+v, want %+v", found, want)
			}
			for _, f := range found {
				fired[f.Rule] = true
			}
		}
	})
	if len(fired) != 6 {
		t.Errorf("only %v found anything", fired)
	}
}
