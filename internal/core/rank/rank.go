// Package rank scores texts against a query. The index only says which items
// hold a term, which gives a shortlist; its items are then read and scored.
package rank

import (
	"math"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// Rarity is BM25's inverse document frequency of a term that holding of total items hold.
func Rarity(holding, total int) float64 {
	return math.Log(1 + (float64(max(total-holding, 0))+0.5)/(float64(holding)+0.5))
}

// mostTerms is how many distinct terms of a query count.
const mostTerms = 256

// A Query is what a search asks for.
type Query struct {
	terms    []string
	rarity   []float64       // of each term, set by Shortlist
	bits     []bits          // of each term
	position map[string]int  // in terms
	pairs    map[[2]int]bool // terms that follow each other
	initials text.Initials
	dates    []Date
	asksWhen bool
	literal  bool // it has only stop words, so they count
}

// Parse reads any text as a query. Nothing in it is syntax.
func Parse(query string) *Query {
	tokens := text.Tokens(query)
	q := &Query{position: map[string]int{}, pairs: map[[2]int]bool{}, dates: datesIn(query)}
	q.literal = !slices.ContainsFunc(tokens, func(t text.Token) bool { return !t.Stop })
	q.asksWhen = len(tokens) > 1 && (tokens[0].Word == "when" || strings.HasPrefix(strings.ToLower(query), "how long"))
	if q.asksWhen {
		for word := range timeWords() {
			q.initials.Add(word)
		}
	}
	previous := -1
	for _, t := range tokens {
		if t.Stop && !q.literal {
			continue
		}
		at, known := q.position[t.Term]
		if !known {
			if at = len(q.terms); at == mostTerms {
				break
			}
			q.position[t.Term], q.terms, q.rarity = at, append(q.terms, t.Term), append(q.rarity, 1)
			q.bits = append(q.bits, bitsOf(t.Term))
		}
		q.initials.Add(t.Term)
		if previous >= 0 && previous != at {
			q.pairs[[2]int{previous, at}] = true
		}
		previous = at
	}
	return q
}

// Unindexed reports whether the query has only words that the index leaves out.
func (q *Query) Unindexed() bool { return q.literal && len(q.terms) > 0 }

// matches calls found with the position of each term of the query that t stands for.
func (q *Query) matches(t text.Token, found func(term int)) {
	if t.Term == "" || t.Stop && !q.literal {
		return
	}
	first, second, _ := text.Characters(t.Term)
	if at, ok := q.position[t.Term]; ok {
		found(at)
	}
	if first != "" && second != "" {
		for _, character := range [...]string{first, second} {
			if at, ok := q.position[character]; ok {
				found(at)
			}
		}
	}
}
