package watch

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

const (
	differsFactor = 1.1  // how much less relevant a differing passage may be and still come first
	rankLength    = 0.01 // lost for each term of the quote
	rankScore     = 0.4  // what Score counts for, beside the share of rare words
)

// Rank returns the positions of found, best first. rarity gives a term's
// inverse document frequency in the present store.
func Rank(q Query, found []Finding, rarity func(term string) float64) []int {
	wordings := q.wordings()
	rarities := map[string]float64{}
	for _, w := range wordings {
		for _, t := range w.terms {
			if _, ok := rarities[t.term]; !ok {
				rarities[t.term] = max(rarity(t.term), 0) + 1e-6
			}
		}
	}
	order := make([]int, len(found))
	merit := make([]float64, len(found))
	for i, f := range found {
		order[i] = i
		terms := english.Terms(f.Quote)
		for _, w := range wordings {
			merit[i] = max(merit[i], w.rareShare(terms, rarities))
		}
		merit[i] = Favour(merit[i]/(1+rankLength*float64(len(terms)))+rankScore*f.Score, f.Differs)
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(merit[b], merit[a]), strings.Compare(found[a].Quote, found[b].Quote))
	})
	return order
}

// Favour raises the merit of a passage that differs from its entry. Putting all
// of those first would bury closer passages under any that has a stray "not".
func Favour(merit float64, differs string) float64 {
	if differs != "" {
		return merit * differsFactor
	}
	return merit
}

// rareShare returns the share of the wording's rarity that terms cover.
func (w *wording) rareShare(terms []string, rarities map[string]float64) float64 {
	var covered, total float64
	for _, t := range w.terms {
		total += rarities[t.term]
		if slices.Contains(terms, t.term) {
			covered += rarities[t.term]
		}
	}
	return covered / total
}

// Story returns a short hash that is the same for one sentence whatever its
// wrapping, case or punctuation.
func Story(quote string) string {
	var room [48]text.Token
	words := make([]byte, 0, 256)
	for _, t := range english.AppendTokens(room[:0], quote) {
		word := strings.ReplaceAll(t.Word, "'", "")
		if english.IsNumeral(word) {
			word = signOf(quote[:t.Start]) + t.Term
		}
		words = append(append(words, word...), ' ')
	}
	sum := sha256.Sum256(words)
	return hex.EncodeToString(sum[:8])
}

// signOf returns "-" if before, which leads up to a number, ends in a minus sign.
func signOf(before string) string {
	for _, minus := range []string{"-", "−"} {
		if rest, ok := strings.CutSuffix(before, minus); ok && (rest == "" || strings.ContainsAny(rest[len(rest)-1:], " \n(")) {
			return "-"
		}
	}
	return ""
}
