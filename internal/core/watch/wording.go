package watch

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

const (
	needGrowth  = 0.33 // a long entry needs more shared words, but a smaller share of them
	nameFactor  = 1.4
	keyFactor   = 1.3 // the holder named the entry after this word
	phraseBonus = 0.4 // of the lighter word, when two words are neighbours in both texts
	hintShare   = 0.3 // of a hint's weight, and the most that hints add to a passage
	amountBonus = 0.3 // for an amount in a terse text's unit, since another amount is what would matter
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
	key := english.Terms(q.Key)
	hints := english.Terms(strings.Join(q.Context, "\n"))
	said := english.Terms(q.Text)
	terse := len(said) <= terseText
	var all []wording
	add := func(s string, isCue bool) {
		w := newWording(s, key, hints)
		if isCue && len(w.terms) > 0 {
			w.need = min(w.need, w.total*cueShare)
		} else if terse {
			w.unit = english.FirstUnit(q.Text)
		}
		if slices.ContainsFunc(w.terms, func(t weighted) bool { return isCue || !english.IsNumeral(t.term) }) {
			all = append(all, w)
		}
	}
	add(q.Text, false)
	// A value such as "up 12%" leaves it to the key to name the subject.
	if terse && slices.ContainsFunc(key, func(term string) bool {
		return !english.IsNumeral(term) && english.Weight(term) > english.EmptyWeight && !slices.Contains(said, term)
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
	tokens := english.Tokens(s)
	names := namesIn(s, tokens)
	order := english.Terms(s)
	w.terms = weigh(order, func(term string) float64 {
		weight := english.Weight(term)
		if names[term] {
			weight *= nameFactor
		}
		if !english.IsNumeral(term) && slices.Contains(key, term) {
			weight *= keyFactor
		}
		return weight
	})
	w.hints = weigh(slices.DeleteFunc(slices.Clone(hints), func(term string) bool { return w.position(term) >= 0 }), english.Weight)
	if len(tokens) > 0 && isCapitalised(s[tokens[0].Start:]) && slices.Contains(key, tokens[0].Term) && !names[tokens[0].Term] {
		w.addPossibleName(tokens[0].Term)
	}
	for i := 1; i < len(order); i++ {
		w.addPhrase(w.position(order[i-1]), w.position(order[i]))
	}
	for i := range w.terms {
		t := &w.terms[i]
		if english.IsNumeral(t.term) && len(w.terms) > 1 {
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
	if i := w.position(term); i >= 0 && english.Weight(term) > english.CommonWeight {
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

// shared says which terms, phrases and hints of a wording a passage has.
type shared struct{ terms, phrases, hints uint64 }

func (s shared) with(next shared) shared {
	return shared{s.terms | next.terms, s.phrases | next.phrases, s.hints | next.hints}
}

// A weighing says what the passages of one item are worth to one wording.
type weighing struct {
	w       *wording
	credits [mostTerms]float64
	credit  float64 // the sum of credits
}

func (m *weighing) begin(w *wording) { m.w, m.credit = w, 0 }

// note says that the item has the wording's i-th term.
func (m *weighing) note(i int, u usage) {
	m.credits[i] = m.w.terms[i].weight * u.credit()
	m.credit += m.credits[i]
}

// capLoneTerms lowers the potential of each term that cannot make a passage
// related by itself to just short of that, so that it takes a second one.
func (w *wording) capLoneTerms() {
	const short = 0.05 // less than half the lightest weight
	m := weighing{w: w}
	for i := range w.terms {
		alone := shared{terms: 1 << i, hints: 1<<len(w.hints) - 1}
		if len(w.phrases) > 0 && w.phrases[0].first == i && w.phrases[0].second == i { // a possible name comes first
			alone.phrases = 1
		}
		t := &w.terms[i]
		if t.alone = m.strength(alone); t.alone < w.leastStrength()-short {
			t.potential = min(t.potential, w.leastStrength()-short)
		}
	}
}

// score turns a passage's merit into a share of 1.
func (w *wording) score(merit float64) float64 { return merit / (merit + (w.total+1)/2) }

func (u usage) credit() float64 {
	switch {
	case u.inAuthor:
		return authorCredit
	case u.inTitle:
		return titleCredit
	}
	return elsewhereCredit
}

// strength is the weight a passage shares with the wording. It is never enough
// unless the summed potential of the item's terms is.
func (m *weighing) strength(has shared) float64 {
	if has.terms&^m.w.numerals == 0 {
		return 0
	}
	own, outside, hinted := 0.0, m.credit, 0.0
	for set := has.terms; set != 0; set &= set - 1 {
		i := bits.TrailingZeros64(set)
		own += m.w.terms[i].weight
		outside -= m.credits[i]
	}
	for set := has.phrases; set != 0; set &= set - 1 {
		own += m.w.phrases[bits.TrailingZeros64(set)].bonus
	}
	for set := has.hints; set != 0; set &= set - 1 {
		hinted += m.w.hints[bits.TrailingZeros64(set)].weight
	}
	if bits.OnesCount64(has.terms) == 1 && len(m.w.terms) > 2 {
		own *= loneFactor
	}
	// The rest of the item can vouch for a passage, but not stand in for it.
	return own + min(outside, 2*own) + hintShare*min(hinted, own)
}
