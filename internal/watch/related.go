package watch

import "math/bits"

// Notable is the Score from which a related passage is worth a place in a brief.
const Notable = 0.55

const (
	// What a word earns when the item has it outside the passage.
	authorCredit    = 0.9
	titleCredit     = 0.5
	elsewhereCredit = 0.1

	pairFactor       = 0.8  // two sentences must say clearly more than one
	titleFactor      = 0.85 // a title names a subject, and a sentence says something about it
	unreadableFactor = 0.4  // code, logs, addresses and greetings
	loneFactor       = 0.9  // one word of several is rarely enough, unless it is a name
	lengthFactor     = 0.01 // lost for each term beyond ordinaryLength
)

const ordinaryLength = 16

// A passage is the sentences first to last of a reading.
type passage struct {
	first, last int
	score       float64
}

// shared says which terms, phrases and hints of a wording a passage has.
type shared struct{ terms, phrases, hints uint64 }

// A wordingMatch holds one wording against one reading. Its buffers are reused.
type wordingMatch struct {
	w         *wording
	r         *Reading
	inReading []int32 // by the index's term id: one more than the reading's, or zero
	sentences []shared
	ids       [mostTerms]int32
	credits   [mostTerms]float64
	credit    float64 // the sum of credits
	numerals  uint64
	readable  map[int]bool
}

// best returns the passage that bears most on w, if any is related.
func (m *wordingMatch) best(w *wording) (best passage, ok bool) {
	m.locate(w)
	consider := func(first, last int, has shared, factor float64) {
		if merit := m.merit(first, last, m.strength(has)*factor, best.score); merit > best.score {
			best = passage{first, last, merit}
		}
	}
	for i, has := range m.sentences {
		if has.terms == 0 {
			continue
		}
		consider(i, i, has, 1)
		if m.r.adjoins(i) {
			if next := m.sentences[i+1]; next.terms&^has.terms != 0 && has.terms&^next.terms != 0 {
				consider(i, i+1, shared{has.terms | next.terms, has.phrases | next.phrases, has.hints | next.hints}, pairFactor)
			}
		}
	}
	best.score /= best.score + (w.total+1)/2
	return best, best.score > 0
}

// merit returns what a passage of some strength is worth as a quote, or zero if
// it is not related or cannot beat rival.
func (m *wordingMatch) merit(first, last int, strength, rival float64) float64 {
	w, r := m.w, m.r
	if strength < w.leastStrength() || strength+amountBonus <= rival {
		return 0
	}
	if w.unit != "" && hasAmountIn(r.quote(first, last), w.unit) {
		strength += amountBonus
	}
	length, readable := 0, true
	for i := first; i <= last; i++ {
		length += r.places[i].terms
		readable = readable && m.isReadable(i)
	}
	if !readable {
		strength *= unreadableFactor
	}
	if strength < w.need {
		return 0
	}
	if r.isTitle(first) {
		strength *= titleFactor
	}
	return strength / (1 + lengthFactor*float64(max(length-ordinaryLength, 0)))
}

// isReadable judges a sentence once, however many wordings ask.
func (m *wordingMatch) isReadable(i int) bool {
	readable, known := m.readable[i]
	if !known {
		s := m.r.sentences[i]
		readable = isProse(s.text) && (m.r.isTitle(i) || isStatement(s))
		m.readable[i] = readable
	}
	return readable
}

// locate notes what each sentence shares with w.
func (m *wordingMatch) locate(w *wording) {
	r := m.r
	m.w, m.credit, m.numerals = w, 0, 0
	m.sentences = append(m.sentences[:0], make([]shared, len(r.sentences))...)
	for i, t := range w.terms {
		id := m.inReading[t.id] - 1
		if id == absent {
			m.ids[i] = absent
			continue
		}
		if isNumeral(t.term) && len(w.terms) > 1 {
			m.numerals |= 1 << i
		}
		m.ids[i], m.credits[i] = id, t.weight*r.usages[id].credit()
		m.credit += m.credits[i]
		for at := r.usages[id].latest; at != absent; at = r.occurrences[at].previous {
			m.sentences[r.occurrences[at].sentence].terms |= 1 << i
		}
	}
	for i, p := range w.phrases {
		if m.ids[p.first] == absent || m.ids[p.second] == absent {
			continue
		}
		for at := r.usages[m.ids[p.second]].latest; at != absent; at = r.occurrences[at].previous {
			here := r.occurrences[at]
			if p.first == p.second && here.capitalised || p.first != p.second && r.follows(at, m.ids[p.first]) {
				m.sentences[here.sentence].phrases |= 1 << i
			}
		}
	}
	for i, hint := range w.hints {
		if id, ok := r.ids[hint.term]; ok {
			for at := r.usages[id].latest; at != absent; at = r.occurrences[at].previous {
				m.sentences[r.occurrences[at].sentence].hints |= 1 << i
			}
		}
	}
}

func (u usage) credit() float64 {
	switch {
	case u.inAuthor:
		return authorCredit
	case u.inTitle:
		return titleCredit
	}
	return elsewhereCredit
}

// strength is the weight a passage shares with the wording. It never exceeds
// the summed potential of the item's terms.
func (m *wordingMatch) strength(has shared) float64 {
	if has.terms&^m.numerals == 0 {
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
