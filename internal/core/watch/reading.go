package watch

import (
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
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

// mayHave is false only if sentence i lacks one of slots.
func (r *Reading) mayHave(i int, slots ...slot) bool {
	at := &r.places[i]
	for _, s := range slots {
		has := func(o occurrence) bool { return slices.Contains(s.terms, r.terms[o.term]) }
		if !at.linked && !s.unlisted && !slices.ContainsFunc(r.occurrences[at.first:at.first+at.terms], has) {
			return false
		}
	}
	return true
}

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

// opening returns the title, or else the first sentence.
func (r *Reading) opening() string {
	if title := strings.TrimSpace(r.item.Title); title != "" || len(r.places) == 0 {
		return title
	}
	return r.quote(0, 0)
}
