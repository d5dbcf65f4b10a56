package rank

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A Document is an item or an entry, as a search sees it.
type Document struct {
	Texts  []string
	Author string
	Thread string
	Time   time.Time
}

// A Reading is what a document has of one query.
type Reading struct {
	Document
	// Before and After are its neighbours in its thread, where those were read.
	Before, After *Reading
	Nearness      *Nearness // nil in a search by words alone, and for a document without vectors
	Score         float64

	counts    []int    // of each term
	pairs     [][2]int // those of the query's that it has
	inAuthor  []int    // terms
	length    int
	asks      bool // it ends with a question
	tellsWhen bool
}

var tokenBuffers = sync.Pool{New: func() any { return new([]text.Token) }}

// Read finds the query's terms in a document.
func (q *Query) Read(d Document) *Reading {
	r := &Reading{Document: d, counts: make([]int, len(q.terms))}
	for _, t := range text.Tokens(d.Author) {
		q.matches(t, func(term int) { r.inAuthor = append(r.inAuthor, term) })
	}
	tokens, _ := tokenBuffers.Get().(*[]text.Token)
	defer tokenBuffers.Put(tokens)
	for _, s := range d.Texts {
		*tokens = q.initials.AppendTokens((*tokens)[:0], s)
		previous, previousAt := 0, -pairReach-1
		for _, t := range *tokens {
			if t.Stop && !q.literal {
				continue
			}
			r.length++
			r.tellsWhen = r.tellsWhen || q.asksWhen && isTimeWord(t)
			q.matches(t, func(term int) {
				r.counts[term]++
				if pair := [2]int{previous, term}; r.length-previousAt <= pairReach && q.pairs[pair] && !slices.Contains(r.pairs, pair) {
					r.pairs = append(r.pairs, pair)
				}
				previous, previousAt = term, r.length
			})
		}
		if end := strings.LastIndexAny(s, ".!?。？"); end >= 0 {
			r.asks = s[end] == '?' || strings.HasPrefix(s[end:], "？")
		}
	}
	return r
}

// pairReach is how far apart two terms may be and still count as a phrase.
const pairReach = 2

// Brief reports whether the document is too short to stand without its thread, as a line of chat is.
func (r *Reading) Brief() bool {
	const longest = 80 // terms
	return r.Thread != "" && r.length <= longest
}

func isTimeWord(t text.Token) bool {
	isYear := len(t.Word) == 4 && "1900" <= t.Word && t.Word < "2100"
	return isYear || timeWords()[t.Term]
}

// timeWords has the terms that place an event in time.
var timeWords = sync.OnceValue(func() map[string]bool {
	terms := map[string]bool{}
	for _, term := range text.Terms(`yesterday today tomorrow tonight ago last next recently week weekend month year
		monday tuesday wednesday thursday friday saturday sunday
		january february march april june july august september october november december`) {
		terms[term] = true
	}
	return terms
})
