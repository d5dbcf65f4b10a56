package watch

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

const (
	needGrowth  = 0.33 // a long entry needs more shared words, but a smaller share of them
	phraseBonus = 0.4  // of the lighter word, when two words are neighbours in both texts
	hintShare   = 0.3  // of a hint's weight, and the most that hints add to a passage
	amountBonus = 0.3  // for an amount in a terse text's unit, since another amount is what would matter
)

// mostTerms is how many of a long text's weightiest terms are looked for: one bit each.
const mostTerms = 64

// A wording is one way to say what a query holds.
type wording struct {
	terms    []weighted // weightiest first
	phrases  []phrase
	hints    []weighted
	numerals uint64  // the terms that say nothing by themselves
	total    float64 // the weight of all terms
	need     float64 // the strength at which a passage is related
	unit     string  // of the amount that a terse text states
}

// leastStrength is what a passage must have from its words alone.
func (w *wording) leastStrength() float64 {
	if w.unit != "" {
		return w.need - amountBonus
	}
	return w.need
}

type weighted struct {
	term   string
	key    termKey
	id     int32 // given by the index
	weight float64
	// potential is how far having the term can take a passage toward its need.
	// An item whose terms' potentials sum to less than need is never looked at.
	potential float64
	alone     float64 // the most strength of a passage with no other term, before the rest of the item vouches for it
}

// A phrase is two terms side by side or, if they are the same, one written with a capital.
type phrase struct {
	first, second int // positions in terms
	bonus         float64
}

// wordings returns the text, the text with the key, and each cue.
func (q Query) wordings() []wording {
	key := text.Terms(q.Key)
	hints := text.Terms(strings.Join(q.Context, "\n"))
	said := text.Terms(q.Text)
	terse := len(said) <= terseText
	var all []wording
	add := func(s string, isCue bool) {
		w := newWording(s, key, hints)
		if isCue && len(w.terms) > 0 {
			w.need = min(w.need, w.total*cueShare)
		} else if terse {
			w.unit = firstUnit(q.Text)
		}
		if slices.ContainsFunc(w.terms, func(t weighted) bool { return isCue || !isNumeral(t.term) }) {
			all = append(all, w)
		}
	}
	add(q.Text, false)
	// A value such as "up 12%" leaves it to the key to name the subject.
	if terse && slices.ContainsFunc(key, func(term string) bool {
		return !isNumeral(term) && termWeight(term) > emptyWeight && !slices.Contains(said, term)
	}) {
		add(strings.ToLower(q.Key)+" "+q.Text, false)
	}
	for _, cue := range q.Cues {
		add(cue, true)
	}
	return all
}

const (
	terseText = 5    // terms
	cueShare  = 0.75 // of a cue's weight is always enough, however common its words
)

func newWording(s string, key, hints []string) wording {
	var w wording
	tokens := text.Tokens(s)
	names := namesIn(s, tokens)
	order := text.Terms(s)
	w.terms = weigh(order, func(term string) float64 {
		weight := termWeight(term)
		if names[term] {
			weight *= nameFactor
		}
		if !isNumeral(term) && slices.Contains(key, term) {
			weight *= keyFactor
		}
		return weight
	})
	w.hints = weigh(slices.DeleteFunc(slices.Clone(hints), func(term string) bool { return w.position(term) >= 0 }), termWeight)
	if len(tokens) > 0 && isCapitalised(s[tokens[0].Start:]) && slices.Contains(key, tokens[0].Term) && !names[tokens[0].Term] {
		w.addPossibleName(tokens[0].Term)
	}
	for i := 1; i < len(order); i++ {
		w.addPhrase(w.position(order[i-1]), w.position(order[i]))
	}
	for i := range w.terms {
		t := &w.terms[i]
		if isNumeral(t.term) && len(w.terms) > 1 {
			w.numerals |= 1 << i
		}
		w.total += t.weight
		t.potential += t.weight
		if len(w.hints) > 0 {
			t.potential *= 1 + hintShare
		}
		t.potential += 1e-9 // sums taken in another order must not fall short
	}
	w.need = math.Pow(w.total, needGrowth)
	return w
}

// weigh returns the weightiest distinct terms, likely-rare ones first.
func weigh(terms []string, weight func(string) float64) []weighted {
	var all []weighted
	for _, term := range slices.Compact(slices.Sorted(slices.Values(terms))) {
		all = append(all, weighted{term: term, key: keyOf(term), weight: weight(term)})
	}
	slices.SortStableFunc(all, func(a, b weighted) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), len(b.term)-len(a.term))
	})
	return all[:min(len(all), mostTerms)]
}

func (w *wording) position(term string) int {
	return slices.IndexFunc(w.terms, func(t weighted) bool { return t.term == term })
}

// addPossibleName lets an opening word, whose capital proves nothing, count as
// a name in passages that capitalise it too.
func (w *wording) addPossibleName(term string) {
	if i := w.position(term); i >= 0 && termWeight(term) > commonWeight {
		bonus := w.terms[i].weight * (nameFactor - 1)
		w.phrases = append(w.phrases, phrase{i, i, bonus})
		w.terms[i].potential += bonus
	}
}

func (w *wording) addPhrase(first, second int) {
	if first < 0 || second < 0 || first == second || len(w.phrases) == mostTerms {
		return
	}
	p := phrase{first, second, phraseBonus * w.terms[max(first, second)].weight}
	if !slices.Contains(w.phrases, p) {
		w.phrases = append(w.phrases, p)
		w.terms[min(first, second)].potential += p.bonus // a phrase needs both words, so the rarer can stand for it
	}
}
