package watch

import (
	"errors"
	"math"
	"slices"
)

// A Lead is a stored item that may bear on a query.
type Lead struct {
	Item int64
	Most float64 // no Score in it is higher
}

// Unbounded is the Most of an item that has to be read, as for a tripwire.
const Unbounded = math.MaxFloat64

// ErrDamaged says that a position index's page is not as it was written.
var ErrDamaged = errors.New("the position index is damaged")

// Narrows reports whether an item needs some term to match at all. If not,
// neither Leads nor Candidates can say which to read.
func (x *Index) Narrows() bool { return len(x.always) == 0 }

// A Library is a stored position index.
type Library interface {
	// Occurs is false only if no item has the term. It is far quicker than reading a page.
	Occurs(term string) (bool, error)
	// PositionsPage shows one page of each run that has items after an id, in order. Nothing shown may be kept.
	PositionsPage(number int, after int64, show func([]byte)) error
}

// Leads returns, in order, the items of a position index, after an id, in which Match could find something.
func (x *Index) Leads(library Library, after int64) ([]Lead, error) {
	s := &indexWalk{x: x, library: library, since: after, cursors: make([]cursor, len(x.terms)), traces: make([]trace, len(x.terms))}
	needed, err := s.begin()
	if err != nil {
		return nil, err
	}
	var leads []Lead
	lacking := make([]int32, len(x.needs))
	for item := s.after(after, needed); item != exhausted && s.err == nil; item = s.after(item, needed) {
		copy(lacking, x.needs)
		var reached bool
		for _, id := range needed {
			if s.cursors[id].item == item {
				for _, p := range x.postings[id] {
					lacking[p.probe] -= p.potential
					reached = reached || lacking[p.probe] <= 0
				}
			}
		}
		if reached {
			if most := s.most(item, lacking); most > 0 {
				leads = append(leads, Lead{item, most})
			}
		}
	}
	if slices.ContainsFunc(s.cursors, func(c cursor) bool { return c.damaged }) {
		return nil, ErrDamaged
	}
	return leads, s.err
}

// A indexWalk walks a position index for the terms of an index.
type indexWalk struct {
	x       *Index
	library Library
	since   int64
	err     error
	cursors []cursor // by term id
	traces  []trace  // of the present item
	sketch  sketch
}

// begin opens the terms of the probes that some item could have enough terms for, and returns them.
// The other pages, such as those of hints, are read only once an item does.
func (s *indexWalk) begin() (needed []int, err error) {
	lacking := slices.Clone(s.x.needs)
	for id, term := range s.x.terms {
		occurs, err := s.library.Occurs(term)
		if err != nil {
			return nil, err
		}
		if s.cursors[id] = (cursor{hash: hashOf(term), open: !occurs}); occurs {
			for _, p := range s.x.postings[id] {
				lacking[p.probe] -= p.potential
			}
		}
	}
	for id, postings := range s.x.postings {
		if slices.ContainsFunc(postings, func(p posting) bool { return lacking[p.probe] <= 0 }) {
			needed = append(needed, id)
			s.open(id)
		}
	}
	return needed, s.err
}

// open keeps only the term's own postings, which are a small part of its page.
func (s *indexWalk) open(id int) {
	c := &s.cursors[id]
	if c.open || s.err != nil {
		return
	}
	var kept []byte
	c.open = true
	s.err = s.library.PositionsPage(int(c.hash.page()), s.since, func(page []byte) {
		var ok bool
		if kept, ok = sift(kept[:0], page, c.hash.tag()); len(kept) > 0 {
			c.later = append(c.later, slices.Clone(kept))
		}
		c.damaged = c.damaged || !ok
	})
}

// after moves some cursors past an item, and returns the next that any of them has.
func (s *indexWalk) after(item int64, ids []int) int64 {
	next := int64(exhausted)
	for _, id := range ids {
		c := &s.cursors[id]
		c.seek(item + 1)
		next = min(next, c.item)
	}
	return next
}

// most returns the best that an item could do on the probes that it has enough terms for.
func (s *indexWalk) most(item int64, lacking []int32) (most float64) {
	for id := range s.cursors {
		s.open(id)
		s.cursors[id].fill(&s.traces[id], item)
	}
	for i, lack := range lacking {
		switch p := &s.x.probes[i]; {
		case lack > 0:
		case p.wire == nil:
			most = max(most, s.sketch.bestPossible(p.wording, s.traces))
		case !p.wire.Of().OneSentence || s.sketch.meet(p.terms, s.traces):
			return Unbounded
		}
	}
	return most
}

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
