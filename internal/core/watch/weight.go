package watch

import (
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// How much sharing a word says about sharing a subject. An uncommon word weighs 1.
const (
	emptyWeight  = 0.2
	commonWeight = 0.5
	numberWeight = 0.4
	shortWeight  = 0.7 // an uncommon word of a letter or two, or a pair of unspaced characters
	nameFactor   = 1.4
	keyFactor    = 1.3 // the holder named the entry after this word
)

var listedWeights = sync.OnceValue(func() map[string]float64 {
	weights := map[string]float64{}
	for _, term := range text.Terms(commonWords) {
		weights[term] = commonWeight
	}
	for _, term := range text.Terms(emptyWords) {
		weights[term] = emptyWeight
	}
	return weights
})

func isNumeral(term string) bool { return term != "" && '0' <= term[0] && term[0] <= '9' }

func termWeight(term string) float64 {
	if weight, ok := listedWeights()[term]; ok {
		return weight
	}
	switch length := utf8.RuneCountInString(term); {
	case length == 1 && len(term) == 1:
		return emptyWeight
	case isNumeral(term):
		return numberWeight
	case length <= 2:
		return shortWeight
	}
	return 1
}

func isCapitalised(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first)
}

// namesIn returns the terms that s capitalises although they open no sentence.
// A text that capitalises everything names nothing.
func namesIn(s string, tokens []text.Token) map[string]bool {
	names := map[string]bool{}
	lower := 0
	for i, t := range tokens {
		first, size := utf8.DecodeRuneInString(s[t.Start:])
		second, _ := utf8.DecodeRuneInString(s[t.Start+size:])
		opens := i == 0 || s[tokens[i-1].End] == '.'
		if unicode.IsLower(first) {
			lower++
		} else if unicode.IsUpper(first) && (!opens || unicode.IsUpper(second)) {
			names[t.Term] = true
		}
	}
	if lower == 0 && len(tokens) > 3 {
		return nil
	}
	return names
}
