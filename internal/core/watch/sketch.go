package watch

import "slices"

// A sketch holds a wording against the traces of an item whose text is not at
// hand. It takes what only the text could tell in the item's favour.
type sketch struct {
	weighing
	sentences []sketched // by number
	touched   []int
}

type sketched struct {
	shared
	amount bool
}

func (k *sketch) clear() {
	for _, i := range k.touched {
		k.sentences[i] = sketched{}
	}
	k.touched = k.touched[:0]
}

func (k *sketch) sentence(s sighting) *sketched {
	if short := s.sentence + 2 - len(k.sentences); short > 0 { // each has a next
		k.sentences = append(k.sentences, make([]sketched, short)...)
	}
	at := &k.sentences[s.sentence]
	if at.shared == (shared{}) {
		k.touched = append(k.touched, s.sentence)
	}
	at.amount = at.amount || s.traits&traitAmount != 0
	return at
}

// bestPossible returns a score that wordingMatch.best cannot exceed. It is the
// very same number if the best passage is short, readable and no title, so that
// thousands of ties need not be read.
func (k *sketch) bestPossible(w *wording, traces []trace) (best float64) {
	k.locate(w, traces)
	consider := func(has shared, amount bool, factor float64) {
		strength := k.strength(has) * factor
		if amount && w.unit != "" {
			strength += amountBonus
		}
		if strength >= w.need {
			best = max(best, w.score(strength))
		}
	}
	for _, i := range k.touched {
		here, next := k.sentences[i], k.sentences[i+1]
		if here.terms == 0 {
			continue
		}
		consider(here.shared, here.amount, 1)
		if next.terms != 0 {
			consider(here.with(next.shared), here.amount || next.amount, pairFactor)
		}
	}
	return best
}

func (k *sketch) locate(w *wording, traces []trace) {
	k.clear()
	k.begin(w)
	for i, term := range w.terms {
		if t := &traces[term.id]; t.found {
			k.note(i, usage{inAuthor: t.used&usedInAuthor != 0, inTitle: t.used&usedInTitle != 0})
			for _, s := range t.sightings {
				k.sentence(s).terms |= 1 << i
			}
		}
	}
	for i, p := range w.phrases {
		first := w.terms[p.first]
		if !traces[first.id].found {
			continue
		}
		mark := hashOf(first.term).mark()
		for _, s := range traces[w.terms[p.second].id].sightings {
			if p.first == p.second && s.traits&traitCapitalised != 0 || p.first != p.second && s.before == mark {
				k.sentence(s).phrases |= 1 << i
			}
		}
	}
	for i, hint := range w.hints {
		for _, s := range traces[hint.id].sightings {
			k.sentence(s).hints |= 1 << i
		}
	}
}

// meet reports whether one sentence may have all of terms.
func (k *sketch) meet(terms []weighted, traces []trace) bool {
	k.clear()
	var all uint64
	for i, term := range terms {
		if t := &traces[term.id]; t.used&usedInAddress == 0 { // a layout does not say where an address is
			all |= 1 << i
			for _, s := range t.sightings {
				k.sentence(s).terms |= 1 << i
			}
		}
	}
	return all == 0 || slices.ContainsFunc(k.touched, func(i int) bool { return k.sentences[i].terms == all })
}
