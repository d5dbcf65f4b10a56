// Package rank scores texts against a query.
package rank

import (
	"cmp"
	"math"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/text"
)

// Rarity is BM25's inverse document frequency of a term that holding of total items hold.
func Rarity(holding, total int) float64 {
	return math.Log(1 + (float64(max(total-holding, 0))+0.5)/(float64(holding)+0.5))
}

// A Query is the terms of a search, each with its rarity.
type Query map[string]float64

// Shortlist returns up to limit ids, those that hold the rarest terms first.
func (q Query) Shortlist(holding map[string][]int64, limit int) []int64 {
	sums := map[int64]float32{}
	var ids []int64
	for _, term := range q.terms() {
		for _, id := range holding[term] {
			if sums[id] == 0 {
				ids = append(ids, id)
			}
			sums[id] += float32(q[term])
		}
	}
	slices.SortFunc(ids, func(a, b int64) int { return cmp.Or(cmp.Compare(sums[b], sums[a]), cmp.Compare(b, a)) })
	return ids[:min(limit, len(ids))]
}

func (q Query) terms() []string {
	terms := make([]string, 0, len(q))
	for term := range q {
		terms = append(terms, term)
	}
	slices.Sort(terms)
	return terms
}

// Score gives each document, a list of terms, its BM25 score.
func (q Query) Score(documents [][]string) []float64 {
	const k1, b = 1.2, 0.75
	total := 1.0
	for _, terms := range documents {
		total += float64(len(terms))
	}
	scores := make([]float64, len(documents))
	for i, terms := range documents {
		counts := map[string]float64{}
		for _, term := range terms {
			counts[term]++
		}
		norm := k1 * (1 - b + b*float64(len(terms)*len(documents))/total)
		for _, term := range q.terms() {
			scores[i] += q[term] * counts[term] * (k1 + 1) / (counts[term] + norm)
		}
	}
	return scores
}

// Quote returns the sentence of texts that answers the query best.
func (q Query) Quote(texts []string) string {
	best, bestScore := "", -1.0
	for _, s := range texts {
		for _, sentence := range text.Sentences(s) {
			terms, score := text.Terms(sentence), 0.0
			for _, term := range q.terms() {
				if slices.Contains(terms, term) {
					score += q[term]
				}
			}
			if score > bestScore {
				best, bestScore = sentence, score
			}
		}
	}
	return best
}
