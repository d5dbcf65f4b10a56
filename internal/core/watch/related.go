package watch

import "github.com/mindful-harness/mindful-harness/internal/core/english"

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

// A wordingMatch holds one wording against one reading. Its buffers are reused.
type wordingMatch struct {
	weighing
	r         *Reading
	sentences []shared
	ids       [mostTerms]int32
	cut       cutter
}

// best returns the passage that bears most on w, if any is related.
func (m *wordingMatch) best(w *wording) (best passage, ok bool) {
	if !m.locateTerms(w) {
		return best, false
	}
	m.locateRest()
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
		if m.r.places[i].adjoinsNext {
			if next := m.sentences[i+1]; next.terms&^has.terms != 0 && has.terms&^next.terms != 0 {
				consider(i, i+1, has.with(next), pairFactor)
			}
		}
	}
	best.score = w.score(best.score)
	return best, best.score > 0
}

// merit returns what a passage of some strength is worth as a quote, or zero if
// it is not related or cannot beat rival.
func (m *wordingMatch) merit(first, last int, strength, rival float64) float64 {
	w, r := m.w, m.r
	if strength < w.leastStrength() || strength+amountBonus <= rival {
		return 0
	}
	if w.unit != "" && (r.places[first].mayHaveAmount || r.places[last].mayHaveAmount) && english.HasAmountIn(r.quote(first, last), w.unit) {
		strength += amountBonus
	}
	length, readable := 0, true
	for i := first; i <= last; i++ {
		length += r.places[i].terms
		readable = readable && m.cut.IsReadable(i)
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

// locateTerms notes which of w's terms each sentence has. It reports false if no passage can be related:
// in most items the terms stand far apart, and none is enough by itself.
func (m *wordingMatch) locateTerms(w *wording) bool {
	r := m.r
	m.begin(w)
	m.sentences = append(m.sentences[:0], make([]shared, len(r.places))...)
	near, alone := false, 0.0
	for i, t := range w.terms {
		id := r.find(t.key)
		if m.ids[i] = id; id == absent {
			continue
		}
		m.note(i, r.usages[id])
		alone = max(alone, t.alone-m.credits[i])
		for at := r.usages[id].latest; at != absent; at = r.occurrences[at].previous {
			s := int(r.occurrences[at].sentence)
			m.sentences[s].terms |= 1 << i
			near = near || m.sentences[max(s-1, 0)].terms|m.sentences[s].terms|m.sentences[min(s+1, len(r.places)-1)].terms != 1<<i
		}
	}
	return near || alone+m.credit > w.leastStrength()-1e-9
}

// locateRest notes each sentence's phrases and hints.
func (m *wordingMatch) locateRest() {
	r, w := m.r, m.w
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
		if id := r.find(hint.key); id != absent {
			for at := r.usages[id].latest; at != absent; at = r.occurrences[at].previous {
				m.sentences[r.occurrences[at].sentence].hints |= 1 << i
			}
		}
	}
}
