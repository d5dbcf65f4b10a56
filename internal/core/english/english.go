// Package english has every English word list and rule of grammar: stems and function words,
// sentences, numbers and dates, negation, and the Patterns that tripwires look for.
package english

import (
	"strings"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// lexicon is English as a text.Language.
type lexicon struct{}

func (lexicon) Term(word string) (term string, stop bool) { return termOf(word) }
func (lexicon) MayCount(word string) bool                 { return mayCount(word) }
func (lexicon) EndsOrdinal(letters string) bool {
	return text.Among(strings.ToLower(letters), "st nd rd th")
}

var cutter text.Cutter[lexicon]

// Tokens returns the words of s in order.
func Tokens(s string) []text.Token { return AppendTokens(make([]text.Token, 0, len(s)/5+1), s) }

// AppendTokens appends the words of s to tokens.
func AppendTokens(tokens []text.Token, s string) []text.Token { return cutter.AppendTokens(tokens, s) }

// EmptyCache lets go of the spellings that have been read, which take some megabytes.
func EmptyCache() { cutter.EmptyCache() }

// Terms returns the terms of s in order, without stop words. A term has only
// letters, digits and marks, so it can go into a search index as it is.
func Terms(s string) []string {
	var terms []string
	for _, t := range Tokens(s) {
		if !t.Stop {
			terms = append(terms, t.Term)
		}
	}
	return terms
}

// IsStopTerm reports whether a token with this term may be a stop word, and so
// be missing from a search index.
func IsStopTerm(term string) bool {
	return stopWords()[term] || utf8.RuneCountInString(term) > text.LongestWord
}
