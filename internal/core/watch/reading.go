package watch

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A Reading is an item cut into sentences and terms. It is read-only.
type Reading struct {
	item   item.Item
	own    []string
	places []place // where each sentence stands

	termTable
	usages      []usage      // of each term
	occurrences []occurrence // of the terms of sentences, in order

	// A long item has only its terms, and these.
	pieces [][]string
	layout Layout
}

type place struct {
	stretch, start, end int
	first, terms        int  // its stretch of occurrences
	linked              bool // it may have an address, whose terms are no occurrences
	adjoinsNext         bool // the next sentence is in the same paragraph
	mayHaveAmount       bool
}

type usage struct {
	latest                       int32 // the term's last occurrence, or absent
	inTitle, inAuthor, inAddress bool
}

type occurrence struct {
	term, sentence int32
	previous       int32 // of the same term, or absent
	capitalised    bool
}

const absent = -1

// Own returns the item's own stretches. The caller must not change them.
func (r *Reading) Own() []string { return r.own }

// Terms returns the distinct terms of the item's own words, title and author,
// for the search index. The caller must not change them.
func (r *Reading) Terms() []string { return r.terms }

// follows reports whether an occurrence comes straight after term, in one sentence.
func (r *Reading) follows(at, term int32) bool {
	return at > 0 && r.occurrences[at-1].term == term && r.occurrences[at-1].sentence == r.occurrences[at].sentence
}

func (r *Reading) isTitle(i int) bool {
	stretch := r.places[i].stretch
	return stretch == 0 && r.own[stretch] == strings.TrimSpace(r.item.Title)
}

func (r *Reading) quote(first, last int) string {
	at := r.places[first]
	return r.own[at.stretch][at.start:r.places[last].end]
}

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
		for _, span := range english.SentenceSpans(stretch) {
			r.add(place{stretch: i, start: span[0], end: span[1]})
		}
	}
	r.note(r.item.Title, func(u *usage) { u.inTitle = true })
	r.note(r.item.Author, func(u *usage) { u.inAuthor = true })
}

func (r *reader) add(at place) {
	stretch := r.own[at.stretch]
	s := stretch[at.start:at.end]
	if r.tokens = english.AppendTokens(r.tokens[:0], s); len(r.tokens) == 0 {
		return
	}
	at.mayHaveAmount = english.MayHaveQuantity(r.tokens)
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
	r.tokens = english.AppendTokens(r.tokens[:0], s)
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

// inAddress reports whether t, a token of s, is part of a web or mail address.
func inAddress(s string, t *text.Token) bool {
	outside := func(r rune) bool { return r <= ' ' || r >= utf8.RuneSelf || strings.ContainsRune("()<>", r) }
	start := len(strings.TrimRightFunc(s[:t.Start], func(r rune) bool { return !outside(r) }))
	end := len(s) - len(strings.TrimLeftFunc(s[t.Start:], func(r rune) bool { return !outside(r) }))
	return strings.Contains(s[start:end], "://") || strings.IndexByte(s[start:end], '@') > 0
}

// A termKey stands for a term within one process, so that matching reads no
// strings. The seed is random and the keys are long: no text can be written to
// make two alike, and chance would take many trillions of items.
type termKey uint64

var termSeed = maphash.MakeSeed()

func keyOf(term string) termKey { return termKey(maphash.String(termSeed, term)) }

// A termTable numbers terms from zero.
type termTable struct {
	terms []string
	keys  []termKey
	slots []int32 // open addressing: a number plus one, or zero; at most a quarter are taken
}

// intern returns the number of a term, and adds it if it is new.
func (t *termTable) intern(term string) (id int32, added bool) {
	if 4*len(t.terms) == len(t.slots) {
		t.reserve(len(t.terms) + 1)
	}
	key := keyOf(term)
	slot := t.slot(key)
	if added = *slot == 0; added {
		t.terms, t.keys = append(t.terms, term), append(t.keys, key)
		*slot = int32(len(t.terms))
	}
	return *slot - 1, added
}

// find returns the number of a term, or absent. The table must have been given room.
func (t *termTable) find(key termKey) int32 { return *t.slot(key) - 1 }

func (t *termTable) slot(key termKey) *int32 {
	for at := key; ; at++ {
		if slot := &t.slots[at&termKey(len(t.slots)-1)]; *slot == 0 || t.keys[*slot-1] == key {
			return slot
		}
	}
}

// reserve makes room for n terms in all.
func (t *termTable) reserve(n int) {
	if 4*n <= len(t.slots) {
		return
	}
	t.terms, t.keys = slices.Grow(t.terms, n-len(t.terms)), slices.Grow(t.keys, n-len(t.terms))
	t.slots = make([]int32, 1<<bits.Len(uint(4*n-1)))
	for id, key := range t.keys {
		*t.slot(key) = int32(id) + 1
	}
}

// emptied returns a table with no terms that uses t's memory.
func (t *termTable) emptied() termTable {
	clear(t.slots)
	return termTable{t.terms[:0], t.keys[:0], t.slots}
}
