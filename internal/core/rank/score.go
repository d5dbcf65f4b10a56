package rank

import (
	"math"
	"slices"
)

// A brief item borrows the terms around it, at these shares.
const (
	fromQuestion     = 0.9 // that it follows, and so probably answers
	fromNeighbour    = 0.5 // the two before it and the one after
	fromLaterReply   = 0.35
	fromThread       = 0.25
	overlap          = 0.1 // for a term that it already has
	fromBestInThread = 0.2 // of the gap between their scores
)

const (
	phraseBonus = 0.25 // of the commoner term's rarity
	namedAuthor = 1.5
	toldWhen    = 1.4 // the query asks when, and the item has a word for a time
	onlyAsks    = 0.9
	usualLine   = 20   // terms
	substance   = 0.15 // offsets BM25's liking for a line that says next to nothing
)

// Score gives each reading its score: BM25, with terms borrowed from its
// neighbours and its thread, raised for a phrase, a named author or a named date.
// Nearness in meaning, where it is known, counts as a term does.
func (q *Query) Score(readings []*Reading, unread Crowd) {
	held := q.saturations(readings, unread)
	q.score(readings, held, q.rarity)
	q.addMeaning(readings, held)
}

// score takes how much each reading has of each term, and the terms' weights.
func (q *Query) score(readings []*Reading, held map[*Reading][]float64, weights []float64) {
	threads := map[string][]float64{} // the most that any item of a thread has of each term
	for _, r := range readings {
		if threads[r.Thread] == nil {
			threads[r.Thread] = make([]float64, len(weights))
		}
		for term, amount := range held[r] {
			threads[r.Thread][term] = max(threads[r.Thread][term], amount)
		}
	}
	best := map[string]float64{}
	for _, r := range readings {
		r.Score = q.words(r, held, threads[r.Thread], weights)
		best[r.Thread] = max(best[r.Thread], r.Score)
	}
	for _, r := range readings {
		if r.Brief() && r.Score > 0 {
			r.Score += fromBestInThread * (best[r.Thread] - r.Score)
		}
		r.Score = q.circumstances(r)
	}
}

// saturations gives BM25's weight for how often each reading has each term.
func (q *Query) saturations(readings []*Reading, unread Crowd) map[*Reading][]float64 {
	const k1, b = 1.2, 0.75
	total := float64(1 + unread.length)
	for _, r := range readings {
		total += float64(r.length)
	}
	held := make(map[*Reading][]float64, len(readings))
	for _, r := range readings {
		norm := k1 * (1 - b + b*float64(r.length*(len(readings)+unread.documents))/total)
		amounts := make([]float64, len(q.terms))
		for term, count := range r.counts {
			if slices.Contains(r.inAuthor, term) {
				amounts[term] = 1
			} else {
				amounts[term] = float64(count) * (k1 + 1) / (float64(count) + norm)
			}
		}
		held[r] = amounts
	}
	return held
}

func (q *Query) words(r *Reading, held map[*Reading][]float64, thread, weights []float64) (score float64) {
	amounts := slices.Clone(held[r])
	if r.Brief() {
		borrow := func(from []float64, share float64) {
			for term, amount := range from {
				amounts[term] = max(amounts[term], share*amount) + overlap*min(amounts[term], share*amount)
			}
		}
		if before := r.Before; before != nil {
			if before.asks {
				borrow(held[before], fromQuestion)
			} else {
				borrow(held[before], fromNeighbour)
			}
			borrow(held[before.Before], fromNeighbour)
		}
		if after := r.After; after != nil {
			borrow(held[after], fromNeighbour)
			borrow(held[after.After], fromLaterReply)
		}
		borrow(thread, fromThread)
	}
	for term, amount := range amounts {
		score += weights[term] * amount
	}
	for _, pair := range r.pairs {
		score += phraseBonus * min(q.rarity[pair[0]], q.rarity[pair[1]])
	}
	return score
}

// circumstances weighs who wrote a document, when, and in what manner.
func (q *Query) circumstances(r *Reading) float64 {
	score, near := r.Score, 0.0
	for _, d := range q.dates {
		near = max(near, d.nearness(r.Time))
	}
	if near > 0.1 {
		score = (score + dateWeight*near) * (1 + near)
	}
	if len(r.inAuthor) > 0 {
		score *= namedAuthor
	}
	if r.tellsWhen {
		score *= toldWhen
	}
	if r.Brief() {
		score *= math.Pow(float64(1+r.length)/usualLine, substance)
		if r.asks {
			score *= onlyAsks
		}
	}
	return score
}
