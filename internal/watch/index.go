package watch

import (
	"slices"
	"sync"
)

// An Index holds standing queries by their terms, so that an item is compared
// only with those it could bear on. It is safe for concurrent use.
type Index struct {
	entries  []entry
	probes   []probe // in the order of entries, each one's tripwires first
	postings map[string][]posting
	always   []int32 // probes that no term can rule out
	tallies  sync.Pool
}

type entry struct {
	key  string
	held claim
}

type posting struct {
	probe     int32
	potential float64
}

// NewIndex indexes queries.
func NewIndex(queries []Query) *Index {
	x := &Index{postings: map[string][]posting{}}
	for i, q := range queries {
		x.entries = append(x.entries, entry{q.Key, newClaim(q.Text)})
		for _, p := range q.probes() {
			id := int32(len(x.probes))
			p.entry = i
			x.probes = append(x.probes, p)
			if len(p.terms) == 0 {
				x.always = append(x.always, id)
			}
			for _, t := range p.terms {
				x.postings[t.term] = append(x.postings[t.term], posting{id, t.potential})
			}
		}
	}
	x.tallies.New = func() any {
		tally := make([]float64, len(x.probes))
		return &tally
	}
	return x
}

// Match returns, in the order of the queries, a finding for each tripwire that
// fires or awaited party that wrote, or else the query's best related passage.
func (x *Index) Match(r *Reading) []Finding {
	var found []Finding
	m := &wordingMatch{r: r}
	for reached := x.reached(r); len(reached) > 0; {
		n := 1
		for n < len(reached) && x.probes[reached[n]].entry == x.probes[reached[0]].entry {
			n++
		}
		found = x.appendFindings(found, reached[:n], m)
		reached = reached[n:]
	}
	return found
}

// reached returns, in order, the probes that r has enough terms for.
func (x *Index) reached(r *Reading) []int32 {
	pooled, _ := x.tallies.Get().(*[]float64)
	defer x.tallies.Put(pooled)
	tally := *pooled
	for _, term := range r.terms {
		for _, p := range x.postings[term] {
			tally[p.probe] += p.potential
		}
	}
	reached := slices.Clone(x.always)
	for id, sum := range tally {
		if sum > 0 && sum >= x.probes[id].need {
			reached = append(reached, int32(id))
		}
	}
	clear(tally)
	slices.Sort(reached)
	return reached
}

// appendFindings tries the probes of one entry.
func (x *Index) appendFindings(found []Finding, probes []int32, m *wordingMatch) []Finding {
	e := &x.entries[x.probes[probes[0]].entry]
	before := len(found)
	var best passage
	for _, id := range probes {
		p := &x.probes[id]
		if p.wire == nil {
			if passage, ok := m.best(p.wording); ok && passage.score > best.score {
				best = passage
			}
		} else if !slices.ContainsFunc(found[before:], func(f Finding) bool { return f.Rule == p.wire.name }) {
			if f, ok := p.wire.check(m.r); ok {
				f.Key = e.key
				found = append(found, f)
			}
		}
	}
	if len(found) > before || best.score == 0 {
		return found
	}
	quote := m.r.quote(best.first, best.last)
	return append(found, Finding{Key: e.key, Quote: quote, Score: best.score, Differs: e.held.differs(quote)})
}
