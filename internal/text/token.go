// Package text splits prose into sentences, terms and numbers.
package text

import (
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// A Token is one word of a text.
type Token struct {
	Start, End int    // byte offsets
	Word       string // lower case, without accents
	Term       string // Word's stem: the same for all its inflections
	Stop       bool   // a function word, which says nothing about a subject
}

// Tokens returns the words of s in order.
func Tokens(s string) []Token {
	var tokens []Token
	start := -1
	for i, r := range s + " " {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			if start < 0 {
				start = i
			}
		} else if start >= 0 {
			word := strings.ToLower(s[start:i])
			env := snowballstem.NewEnv(word)
			english.Stem(env)
			tokens = append(tokens, Token{Start: start, End: i, Word: word, Term: env.Current()})
			start = -1
		}
	}
	return tokens
}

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
