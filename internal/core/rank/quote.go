package rank

import "github.com/mindful-harness/mindful-harness/internal/core/text"

// longestPassage is the size in bytes past which a quote takes no second sentence.
const longestPassage = 400

// Quote returns the verbatim passage of texts that answers the query best: a
// sentence, or two in a row if the second adds to it. With no term of the query
// in them, it is the longest sentence.
func (q *Query) Quote(texts []string) string {
	const secondSentence = 0.9 // so that one is preferred to two that say no more
	best, bestScore := "", -1.0
	offer := func(passage string, score float64) {
		if score > bestScore || score == bestScore && len(best) < len(passage) && len(passage) <= longestPassage {
			best, bestScore = passage, score
		}
	}
	var tokens []text.Token
	for _, s := range texts {
		spans := text.SentenceSpans(s)
		latest := make([]int, len(q.terms)) // the last sentence with each term, counted from 1
		previous := 0.0
		for i, span := range spans {
			alone, added := 0.0, 0.0
			tokens = q.initials.AppendTokens(tokens[:0], s[span[0]:span[1]])
			for _, t := range tokens {
				q.matches(t, func(term int) {
					if latest[term] != i+1 {
						alone += q.rarity[term]
					}
					if latest[term] < i {
						added += q.rarity[term]
					}
					latest[term] = i + 1
				})
			}
			offer(s[span[0]:span[1]], alone)
			if added > 0 && previous > 0 && span[1]-spans[i-1][0] <= longestPassage {
				offer(s[spans[i-1][0]:span[1]], secondSentence*(previous+added))
			}
			previous = alone
		}
	}
	return best
}
