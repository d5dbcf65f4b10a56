package watch

import (
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

// A probe is a tripwire or a wording, with what an item must have before it is
// worth trying: terms whose potentials sum to need. Match and Candidates both
// go by probes, which is why they agree.
type probe struct {
	terms   []weighted // likely-rare first; none if any item may do
	need    float64
	wire    *wire
	wording *wording
	entry   int
}

// A wire is a tripwire that items can set off.
type wire struct {
	tripwire.Tripwire
	*tripwire.Matcher
	name string
}

func (q Query) probes() []probe {
	var probes []probe
	for _, t := range q.Tripwires {
		compile := t.Of().Compile
		if compile == nil {
			continue
		}
		w := &wire{Tripwire: t, Matcher: compile(t, q.Cues), name: t.String()}
		if w.Matcher == nil {
			continue
		}
		if len(w.Needs) == 0 {
			probes = append(probes, w.needing(nil))
		}
		for _, terms := range w.Needs {
			probes = append(probes, w.needing(terms))
		}
	}
	for _, w := range q.wordings() {
		w.capLoneTerms()
		probes = append(probes, probe{terms: w.terms, need: w.leastStrength(), wording: &w})
	}
	return probes
}

// needing returns a probe that asks for all of terms, but for stop words,
// which no index holds.
func (w *wire) needing(terms []string) probe {
	p := probe{wire: w}
	p.terms = slices.DeleteFunc(weigh(terms, english.Weight), func(t weighted) bool { return english.IsStopTerm(t.term) })
	for i := range p.terms {
		p.terms[i].potential = 1
		p.need++
	}
	return p
}

// hears reports whether the rule listens to the item's author.
func (w *wire) hears(it item.Item) bool { return w.From == "" || it.From(w.From) }

// check returns a finding for each different quote that sets the wire off.
func (w *wire) check(cut *cutter) (found []Finding) {
	if !w.hears(cut.r.item) {
		return nil
	}
	for _, quote := range w.Quotes(cut) {
		found = append(found, Finding{Quote: quote, Tripped: !w.Awaits, Rule: w.name, Score: 1})
	}
	return eachOnce(found)
}

func (w *wire) nearly(cut *cutter) (english.NearMiss, bool) {
	if w.Nearly == nil || !w.hears(cut.r.item) {
		return english.NearMiss{}, false
	}
	return w.Nearly(cut)
}

// eachOnce leaves out the findings that repeat an earlier one's rule and words.
func eachOnce(found []Finding) []Finding {
	if len(found) < 2 {
		return found
	}
	told := map[[2]string]bool{}
	return slices.DeleteFunc(found, func(f Finding) bool {
		id := [2]string{f.Rule, f.Quote}
		repeat := told[id]
		told[id] = true
		return repeat
	})
}

// fewCandidates is how many items are cheaper to read than to narrow by another list.
const fewCandidates = 8

// Candidates returns the sorted ids of the stored items that could match q,
// given the sorted ids of the items holding a term among their Reading.Terms.
// It reports all when no term can narrow them.
func (q Query) Candidates(holding func(term string) ([]int64, error)) (ids []int64, all bool, err error) {
	probes := q.probes()
	if slices.ContainsFunc(probes, func(p probe) bool { return len(p.terms) == 0 }) {
		return nil, true, nil
	}
	lists := map[string][]int64{}
	for _, p := range probes {
		remaining := 0.0
		for _, t := range p.terms {
			remaining += t.potential
		}
		var alive []tallied
		for _, t := range p.terms {
			open := remaining >= p.need // whether an item with no term so far can still qualify
			list, fetched := lists[t.term]
			if !fetched {
				if !open && len(alive) <= fewCandidates {
					break
				}
				if list, err = holding(t.term); err != nil {
					return nil, false, err
				}
				lists[t.term] = list
			}
			remaining -= t.potential
			alive = tallyList(alive, list, t.potential, p.need-remaining)
		}
		for _, a := range alive {
			ids = append(ids, a.id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), false, nil
}

type tallied struct {
	id  int64
	sum float64
}

// tallyList adds potential to each item of list, and keeps those that have at least floor.
func tallyList(alive []tallied, list []int64, potential, floor float64) []tallied {
	var kept []tallied
	for len(alive) > 0 || len(list) > 0 {
		var next tallied
		switch {
		case len(list) == 0 || len(alive) > 0 && alive[0].id < list[0]:
			next, alive = alive[0], alive[1:]
		case len(alive) == 0 || list[0] < alive[0].id:
			next, list = tallied{list[0], potential}, list[1:]
		default:
			next, alive, list = tallied{list[0], alive[0].sum + potential}, alive[1:], list[1:]
		}
		if next.sum >= floor {
			kept = append(kept, next)
		}
	}
	return kept
}
