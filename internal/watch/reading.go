package watch

import (
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/item"
	"github.com/mindful-harness/mindful-harness/internal/text"
)

// A Reading is an item cut into sentences and terms. It is read-only.
type Reading struct {
	item      item.Item
	own       []string
	sentences []sentence
	places    []place // where each sentence stands

	ids         map[string]int32 // a term's position in terms and usages
	terms       []string
	usages      []usage
	occurrences []occurrence // of the terms of sentences, in order
}

type place struct {
	stretch, start, end int
	terms               int
}

type usage struct {
	latest            int32 // the term's last occurrence, or absent
	inTitle, inAuthor bool
}

type occurrence struct {
	term, sentence int32
	previous       int32 // of the same term, or absent
	capitalised    bool
}

const absent = -1

// Read prepares the item's own words for matching.
func Read(it item.Item) *Reading {
	r := &Reading{item: it, own: it.Own()}
	size := 0
	for _, stretch := range r.own {
		size += len(stretch)
	}
	distinct := min(size/14, 1024) + 8
	r.ids = make(map[string]int32, distinct)
	r.terms = make([]string, 0, distinct)
	r.usages = make([]usage, 0, distinct)
	r.occurrences = make([]occurrence, 0, size/9)
	tokens := make([]text.Token, 0, size/5)
	for i, stretch := range r.own {
		for _, span := range text.SentenceSpans(stretch) {
			s, first := stretch[span[0]:span[1]], len(tokens)
			tokens = text.AppendTokens(tokens, s)
			if len(tokens) > first {
				r.add(sentence{text: s, tokens: tokens[first:len(tokens):len(tokens)]}, place{stretch: i, start: span[0], end: span[1]})
			}
		}
	}
	for _, term := range text.Terms(it.Title) {
		id := r.intern(term)
		r.usages[id].inTitle = true
	}
	for _, term := range text.Terms(it.Author) {
		id := r.intern(term)
		r.usages[id].inAuthor = true
	}
	return r
}

// Terms returns the distinct terms of the item's own words, title and author,
// for the search index. The caller must not change them.
func (r *Reading) Terms() []string { return r.terms }

func (r *Reading) add(s sentence, at place) {
	linked := strings.Contains(s.text, "://") || strings.Contains(s.text, "@")
	for i := range s.tokens {
		t := &s.tokens[i]
		if t.Stop {
			continue
		}
		id := r.intern(t.Term)
		if linked && inAddress(s.text, t) {
			continue
		}
		r.occurrences = append(r.occurrences, occurrence{id, int32(len(r.sentences)), r.usages[id].latest, isCapitalised(s.text[t.Start:])})
		r.usages[id].latest = int32(len(r.occurrences) - 1)
		at.terms++
	}
	r.sentences = append(r.sentences, s)
	r.places = append(r.places, at)
}

func (r *Reading) intern(term string) int32 {
	id, ok := r.ids[term]
	if !ok {
		id = int32(len(r.terms))
		r.ids[term] = id
		r.terms = append(r.terms, term)
		r.usages = append(r.usages, usage{latest: absent})
	}
	return id
}

// follows reports whether an occurrence comes straight after term, in one sentence.
func (r *Reading) follows(at, term int32) bool {
	return at > 0 && r.occurrences[at-1].term == term && r.occurrences[at-1].sentence == r.occurrences[at].sentence
}

// adjoins reports whether sentence i and the next are in one paragraph.
func (r *Reading) adjoins(i int) bool {
	if i+1 >= len(r.places) {
		return false
	}
	a, b := r.places[i], r.places[i+1]
	return a.stretch == b.stretch && strings.Count(r.own[a.stretch][a.end:b.start], "\n") < 2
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
	if title := strings.TrimSpace(r.item.Title); title != "" || len(r.sentences) == 0 {
		return title
	}
	return r.sentences[0].text
}
