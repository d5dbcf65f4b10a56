package watch

import (
	"slices"
	"strings"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A reader is the working memory of one call to Read.
type reader struct {
	*Reading
	tokens []text.Token
}

var (
	readers  = sync.Pool{New: func() any { return new(reader) }}
	released = sync.Pool{New: func() any { return new(Reading) }}
)

// Read prepares the item's own words for matching.
func Read(it item.Item) *Reading {
	own := it.Own()
	if isLong(it, own) {
		return readLong(it, own)
	}
	return readWhole(it, own)
}

func readWhole(it item.Item, own []string) *Reading {
	reading, _ := released.Get().(*Reading)
	reading.item, reading.own = it, own
	r, _ := readers.Get().(*reader)
	r.Reading = reading
	r.read()
	r.Reading = nil
	readers.Put(r)
	return reading
}

// Release lets a later Read use the memory of r and of its Terms. It is optional.
func (r *Reading) Release() {
	const ordinaryTerms = 1000 // a larger table would be slow to clear for every later item
	if len(r.terms) <= ordinaryTerms {
		*r = Reading{termTable: r.emptied(), places: r.places[:0], usages: r.usages[:0], occurrences: r.occurrences[:0]}
		released.Put(r)
	}
}

func (r *reader) read() {
	size := 0
	for _, stretch := range r.own {
		size += len(stretch)
	}
	distinct := min(size/11, 1024) + 16
	r.reserve(distinct)
	r.usages, r.occurrences, r.places = slices.Grow(r.usages, distinct), slices.Grow(r.occurrences, size/9+8), slices.Grow(r.places, size/64+2)
	for i, stretch := range r.own {
		for _, span := range text.SentenceSpans(stretch) {
			r.add(place{stretch: i, start: span[0], end: span[1]})
		}
	}
	r.note(r.item.Title, func(u *usage) { u.inTitle = true })
	r.note(r.item.Author, func(u *usage) { u.inAuthor = true })
}

func (r *reader) add(at place) {
	stretch := r.own[at.stretch]
	s := stretch[at.start:at.end]
	if r.tokens = text.AppendTokens(r.tokens[:0], s); len(r.tokens) == 0 {
		return
	}
	at.mayHaveAmount = text.MayHaveQuantity(r.tokens)
	if n := len(r.places); n > 0 && r.places[n-1].stretch == at.stretch {
		last := &r.places[n-1]
		last.adjoinsNext = strings.Count(stretch[last.end:at.start], "\n") < 2
		at.mayHaveAmount = at.mayHaveAmount || last.end == at.start // the cut may be inside a word
	}
	at.first, at.linked = len(r.occurrences), strings.Contains(s, "://") || strings.Contains(s, "@")
	for i := range r.tokens {
		t := &r.tokens[i]
		if t.Stop {
			continue
		}
		id := r.number(t.Term)
		if at.linked && inAddress(s, t) {
			r.usages[id].inAddress = true
			continue
		}
		r.occurrences = append(r.occurrences, occurrence{id, int32(len(r.places)), r.usages[id].latest, isCapitalised(s[t.Start:])})
		r.usages[id].latest = int32(len(r.occurrences) - 1)
		at.terms++
	}
	r.places = append(r.places, at)
}

// note marks the usage of each term of s.
func (r *reader) note(s string, mark func(*usage)) {
	r.tokens = text.AppendTokens(r.tokens[:0], s)
	for _, t := range r.tokens {
		if !t.Stop {
			id := r.number(t.Term)
			mark(&r.usages[id])
		}
	}
}

func (r *reader) number(term string) int32 {
	id, added := r.intern(term)
	if added {
		r.usages = append(r.usages, usage{latest: absent})
	}
	return id
}
