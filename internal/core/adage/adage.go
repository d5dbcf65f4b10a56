// Package adage finds a saying in a text, and gives the one that points the other way.
package adage

import (
	"github.com/mindful-harness/mindful-harness/internal/core/english"

	_ "embed"
	"strings"
	"sync"
)

//go:embed pairs.txt
var table string

// A Pair is a saying and its opposite.
type Pair struct {
	Adage   string `json:"adage"`
	Counter string `json:"counter"`
}

type saying struct {
	Pair
	wordings []string // as skeleton gives them
}

var sayings = sync.OnceValue(func() (all []saying) {
	for line := range strings.Lines(table) {
		left, right, ok := strings.Cut(strings.TrimSpace(line), " | ")
		if ok {
			a, b := strings.Split(left, " / "), strings.Split(right, " / ")
			all = append(all, newSaying(a, b[0]), newSaying(b, a[0]))
		}
	}
	return all
})

func newSaying(wordings []string, counter string) saying {
	s := saying{Pair: Pair{Adage: wordings[0], Counter: counter}}
	for _, wording := range wordings {
		s.wordings = append(s.wordings, skeleton(wording))
	}
	return s
}

// skeleton reduces a text to its stems, less the words that change when a saying is worked into a sentence.
func skeleton(s string) string {
	var stems strings.Builder
	for _, t := range english.Tokens(s) {
		switch t.Term {
		case "a", "an", "the", "be", "do", "i", "we", "you", "they", "my", "our", "your", "their", "and":
		case "dont", "doesnt":
			stems.WriteString(" not")
		default:
			stems.WriteString(" " + t.Term)
		}
	}
	return stems.String() + " "
}

// In returns the sayings that the texts use, each with its opposite.
func In(texts ...string) (found []Pair) {
	var all string
	for _, s := range texts {
		if s != "" {
			all += skeleton(s) + "|"
		}
	}
	if all == "" {
		return nil
	}
	for _, s := range sayings() {
		for _, wording := range s.wordings {
			if strings.Contains(all, wording) {
				found = append(found, s.Pair)
				break
			}
		}
	}
	return found
}

// All returns every pair once.
func All() (pairs []Pair) {
	for i := 0; i < len(sayings()); i += 2 {
		pairs = append(pairs, sayings()[i].Pair)
	}
	return pairs
}
