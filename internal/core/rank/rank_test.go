package rank

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
)

// best returns the position of the document that scores highest, or -1 if none scores.
func best(query string, documents ...Document) int {
	q := Parse(query)
	index := Index{Last: int64(len(documents)), Items: len(documents), Latest: func(terms []string, last int64, _ int) (ids []int64, _ error) {
		for i, d := range documents[:last] {
			has := slices.Concat(english.Terms(strings.Join(d.Texts, " ")+" "+d.Author), DayOf(d.Time).Terms())
			if !slices.ContainsFunc(terms, func(term string) bool { return !slices.Contains(has, term) }) {
				ids = append(ids, int64(i+1))
			}
		}
		return ids, nil
	}}
	_, _ = q.Shortlist(index, len(documents)) // which learns how rare the terms are, and cannot fail here
	var readings []*Reading
	for _, d := range documents {
		readings = append(readings, q.Read(d))
	}
	q.Score(readings, Crowd{})
	top := slices.MaxFunc(readings, func(a, b *Reading) int { return cmp.Compare(a.Score, b.Score) })
	if top.Score == 0 {
		return -1
	}
	return slices.Index(readings, top)
}

func TestWhatComesFirst(t *testing.T) {
	note := func(s string) Document { return Document{Texts: []string{s}} }
	by := func(author string) Document { return Document{Texts: []string{"The lease is signed."}, Author: author} }
	on := func(month time.Month) Document {
		return Document{Texts: []string{"The lease is signed."}, Time: time.Date(2026, month, 3, 9, 0, 0, 0, time.UTC)}
	}
	for name, c := range map[string]struct {
		query     string
		documents []Document
		want      int
	}{
		"a rare word over a common one": {"flour surcharge", []Document{note("Flour came."), note("Flour went."), note("A surcharge came.")}, 2},
		"another form of a word":        {"who raised fees?", []Document{note("Lunch is late."), note("They are raising the fee.")}, 1},
		"words side by side":            {"rye flour", []Document{note("Flour, salt, yeast, rye."), note("Salt, yeast, rye flour.")}, 1},
		"the shorter of two":            {"oven", []Document{note("Oven, tray, rack, peel, scale and sieve."), note("Oven.")}, 1},
		"a named author":                {"what did Ines say of the lease?", []Document{by("Omar"), by("Ines")}, 1},
		"a named month":                 {"the lease in May 2026", []Document{on(time.March), on(time.May)}, 1},
		"nothing without a shared word": {"surcharge", []Document{note("Lunch is late.")}, -1},
		"no query is syntax":            {`"oven* OR -(`, []Document{note("Lunch is late."), note("The oven is hot.")}, 1},
	} {
		if got := best(c.query, c.documents...); got != c.want {
			t.Errorf("%s: document %d is first, want %d", name, got, c.want)
		}
	}
}

func TestAQuoteIsTheSentenceThatAnswers(t *testing.T) {
	texts := []string{"Good morning. The oven is fixed. Lunch will be served a little late today."}
	for query, want := range map[string]string{"oven": "The oven is fixed.", "zebra": "Lunch will be served a little late today."} {
		q := Parse(query)
		q.Score([]*Reading{q.Read(Document{Texts: texts})}, Crowd{})
		if got := q.Quote(texts); got != want {
			t.Errorf("%q quotes %q, want %q", query, got, want)
		}
	}
}
