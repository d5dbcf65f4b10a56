package watch

import "math/bits"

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
