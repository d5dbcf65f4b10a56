package localjudge

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
	"github.com/mindful-harness/mindful-harness/internal/core/vector"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
)

// An item is weighed against a claim only if the watch relates them, something in it is
// this near in meaning or, by words alone, it has this share of the claim's rare words.
const (
	leastNearness = 0.3
	leastShared   = 0.25
)

// How near in meaning a sentence must be to an entry's trigger to be set against it, and to the entry for their figures to be compared.
const (
	nearATrigger = 0.45
	sameSubject  = 0.5
)

// A reading is an item with what its clues need, whatever the claim.
type reading struct {
	title sentence
	body  []sentence
	terms termSet
	gist  []float32 // the mean of the body's vectors
}

type sentence struct {
	quote              string
	terms              termSet
	words              int
	asks, denies       bool
	vector             []float32
	change, changeMean float64 // its nearness to the nearest of changes, and to all
}

func (f *Finder) read(it item.Item, vectors [][]float32) (r reading) {
	cut := Cut(it)
	texts := cut.Texts()
	if len(texts) == 0 || f.changes != nil && len(vectors) != len(texts) {
		return r
	}
	r.terms = termSet{}
	for i, quote := range slices.Concat([]string{cut.Title}, cut.Body) {
		tokens := text.Tokens(texts[i])
		s := sentence{quote: quote, terms: termSet{}, words: len(tokens), asks: strings.ContainsAny(texts[i], "?？"), denies: slices.ContainsFunc(tokens, text.IsNegator)}
		for _, term := range text.Terms(texts[i]) {
			s.terms[term], r.terms[term] = true, true
		}
		if f.changes != nil {
			s.vector, s.change = vectors[i], nearest(vectors[i], f.changes)
			for _, change := range f.changes {
				s.changeMean += vector.Dot(s.vector, change) / float64(len(f.changes))
			}
		}
		r.body = append(r.body, s)
	}
	// The title is quoted only if there is nothing else.
	if r.title = r.body[0]; len(r.body) > 1 {
		r.body, vectors = r.body[1:], vectors[min(1, len(vectors)):]
	}
	if f.changes != nil {
		r.gist = vector.Mean(vectors)
	}
	return r
}

// leads gives each sentence its clues. Their order is that of the weights.
func (r reading) leads(c *Claim, finding watch.Finding, miss watch.NearMiss) []Lead {
	near, wordings := make([]float64, len(r.body)), 1+len(c.Entry.Cues)
	triggers := make([]string, len(r.body))
	var nearTitle, nearGist float64
	if r.gist != nil {
		for i, s := range r.body {
			near[i], triggers[i] = nearest(s.vector, c.Vectors[:wordings]), c.triggerNear(s.vector)
		}
		nearTitle, nearGist = nearest(r.title.vector, c.Vectors[:wordings]), nearest(r.gist, c.Vectors[:wordings])
	}
	inItem, _ := c.shared(r.terms)
	total := max(c.total, 1e-9)
	if finding.Score == 0 && miss.Claim == "" && cmp.Or(triggers...) == "" && max(nearTitle, slices.Max(near)) < leastNearness && (r.gist != nil || inItem/total < leastShared) {
		return nil
	}
	leads := make([]Lead, len(r.body))
	for i, s := range r.body {
		around, rarest := c.shared(s.terms, r.title.terms, r.body[max(i-1, 0)].terms)
		rarity, otherAmount, otherDay := math.Log1p(around), c.figures.OtherAmountIn(s.quote), c.figures.OtherDayIn(s.quote)
		clues := []float64{
			// Is it about the same thing?
			finding.Score, inItem / total, rarity, rarest,
			// Does it say otherwise?
			flag(otherAmount), flag(otherDay), flag(s.asks), flag(s.denies),
			// Is it the item's main point?
			math.Log1p(float64(min(i, 30))), math.Log1p(float64(min(s.words, 40))),
		}
		if r.gist != nil {
			clues = append(clues, near[i], nearest(s.vector, c.Vectors[wordings:]), nearTitle, nearGist, s.change, s.changeMean, r.title.change)
		} else {
			own, _ := c.shared(s.terms)
			clues = append(clues, own/total, finding.Score*flag(strings.Contains(finding.Quote, s.quote)))
		}
		leads[i] = Lead{Claim: c, Quote: s.quote, Clues: clues, rarity: rarity, trigger: triggers[i], otherFigure: (otherAmount && c.figures.Priced() || otherDay) && near[i] >= sameSubject}
		if slices.Contains(miss.Sentences, s.quote) {
			leads[i].nearMiss, leads[i].trigger, leads[i].otherFigure = true, miss.Claim, miss.Amount
		}
	}
	return leads
}

// nearest returns the greatest similarity of v to any of others, or zero.
func nearest(v []float32, others [][]float32) (best float64) {
	for _, other := range others {
		best = max(best, vector.Dot(v, other))
	}
	return best
}

func flag(is bool) float64 {
	if is {
		return 1
	}
	return 0
}
