package watch

import (
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/text"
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

func (w *wire) check(cut *cutter) (Finding, bool) {
	r := cut.r
	if w.Kind == Expect {
		return Finding{Quote: r.opening(), Rule: w.name, Score: 1}, r.item.IsWordFrom(w.Arg, w.Since)
	}
	if w.From != "" && !r.item.From(w.From) {
		return Finding{}, false
	}
	i, ok := w.rule.fires(cut)
	if !ok {
		return Finding{}, false
	}
	return Finding{Quote: r.quote(i, i), Tripped: true, Rule: w.name, Score: 1}, true
}
