package watch

import (
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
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
	Tripwire
	name string
	rule rule
}

func (q Query) probes() []probe {
	var probes []probe
	for _, t := range q.Tripwires {
		w := &wire{Tripwire: t, name: t.String()}
		var ok bool
		if t.Kind == Expect {
			probes = append(probes, w.needing(domainTerms(t.Arg)))
		} else if t.Kind == Event {
			probes = append(probes, w.needing(titleTerms(t.Arg)))
		} else if w.rule, ok = compile(t, q.Cues); ok {
			alternatives := w.rule.needs()
			if len(alternatives) == 0 {
				alternatives = [][]string{nil}
			}
			for _, terms := range alternatives {
				probes = append(probes, w.needing(terms))
			}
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
	p.terms = slices.DeleteFunc(weigh(terms, termWeight), func(t weighted) bool { return text.IsStopTerm(t.term) })
	for i := range p.terms {
		p.terms[i].potential = 1
		p.need++
	}
	return p
}

// domainTerms returns the terms of a party's domain, which the author of any
// item from that party has too. A party given by name has none.
func domainTerms(party string) []string {
	if strings.ContainsAny(party, " <") || !strings.Contains(party, ".") {
		return nil
	}
	return text.Terms(party[strings.LastIndexByte(party, '@')+1:])
}

// hears reports whether the rule listens to the item's author.
func (w *wire) hears(it item.Item) bool { return w.From == "" || it.From(w.From) }

// check returns a finding for each different sentence, or change of an event, that sets the wire off.
func (w *wire) check(cut *cutter) (found []Finding) {
	switch r := cut.r; {
	case w.Kind == Event:
		return w.eventChanges(r.item)
	case w.Kind == Expect && r.item.IsWordFrom(w.Arg, w.Since):
		return []Finding{{Quote: r.opening(), Rule: w.name, Score: 1}}
	case w.Kind == Expect || !w.hears(r.item):
		return nil
	}
	for _, i := range w.rule.fires(cut) {
		found = append(found, Finding{Quote: cut.r.quote(i, i), Tripped: true, Rule: w.name, Score: 1})
	}
	return eachOnce(found)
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
