package watch

import (
	"math"
	"slices"
	"sync"
)

// An Index holds standing queries by their terms, so that an item is compared
// only with those it could bear on. It is safe for concurrent use.
type Index struct {
	entries []entry
	probes  []probe // in the order of entries, each one's tripwires first
	needs   []int32 // of each probe
	termTable
	postings [][]posting // by term id
	sieve    sieve
	always   []int32 // probes that no term can rule out
	matches  sync.Pool
}

type entry struct {
	key  string
	held func() claim
}

type posting struct {
	probe     int32
	potential int32
}

// A match is the working memory of one call to Match.
type match struct {
	wordingMatch
	lacking []int32 // how far each probe is from its need
	reached []int32
}

// grain is how many units of a posting or a need make a weight of 1.
const grain = 1 << 12

// NewIndex indexes queries.
func NewIndex(queries []Query) *Index {
	x := &Index{}
	for i, q := range queries {
		x.entries = append(x.entries, entry{q.Key, sync.OnceValue(func() claim { return newClaim(q.Text) })})
		for _, p := range q.probes() {
			p.entry = i
			x.add(p)
		}
	}
	x.sieve = newSieve(x.keys, x.postings)
	x.matches.New = func() any { return &match{lacking: make([]int32, len(x.probes))} }
	return x
}

func (x *Index) add(p probe) {
	at := int32(len(x.probes))
	x.probes, x.needs = append(x.probes, p), append(x.needs, int32(p.need*grain))
	if len(p.terms) == 0 {
		x.always = append(x.always, at)
	}
	for i, t := range p.terms {
		id := x.number(t.term)
		p.terms[i].id = id // a wording shares its terms with its probe
		x.postings[id] = append(x.postings[id], posting{at, int32(math.Ceil(t.potential * grain))})
	}
	if p.wording != nil {
		for i, hint := range p.wording.hints {
			p.wording.hints[i].id = x.number(hint.term)
		}
	}
}

func (x *Index) number(term string) int32 {
	id, added := x.intern(term)
	if added {
		x.postings = append(x.postings, nil)
	}
	return id
}

// Match returns, in the order of the queries, a finding for each sentence that trips a rule and each
// awaited party that wrote. Failing those it gives a rule's near miss, or the query's best related passage.
func (x *Index) Match(r *Reading) []Finding {
	if len(x.entries) == 0 {
		return nil
	}
	if r.pieces != nil {
		return x.matchLong(r)
	}
	var found []Finding
	m, _ := x.matches.Get().(*match)
	m.r = r
	m.cut.begin(r)
	for reached := x.reached(m); len(reached) > 0; {
		n := 1
		for n < len(reached) && x.probes[reached[n]].entry == x.probes[reached[0]].entry {
			n++
		}
		found = x.appendFindings(found, reached[:n], &m.wordingMatch)
		reached = reached[n:]
	}
	m.r, m.cut.r = nil, nil
	x.matches.Put(m)
	return found
}

// reached returns, in order, the probes that m's reading has enough terms for.
func (x *Index) reached(m *match) []int32 {
	copy(m.lacking, x.needs)
	m.reached = append(m.reached[:0], x.always...)
	for _, key := range m.r.keys {
		for _, p := range x.sieve.bucket(key) {
			if p.key != key {
				continue
			}
			if m.lacking[p.probe] -= p.potential; m.lacking[p.probe] <= 0 {
				m.lacking[p.probe] = math.MaxInt32
				m.reached = append(m.reached, p.probe)
			}
		}
	}
	slices.Sort(m.reached)
	return slices.Compact(m.reached)
}

// appendFindings tries the probes of one entry.
func (x *Index) appendFindings(found []Finding, probes []int32, m *wordingMatch) []Finding {
	e := &x.entries[x.probes[probes[0]].entry]
	before := len(found)
	var best passage
	var tried []*wire // a wire may have several probes
	for _, id := range probes {
		switch p := &x.probes[id]; {
		case p.wire == nil:
			if passage, ok := m.best(p.wording); ok && passage.score > best.score {
				best = passage
			}
		case !slices.Contains(tried, p.wire):
			tried = append(tried, p.wire)
			for _, f := range p.wire.check(&m.cut) {
				f.Key = e.key
				found = append(found, f)
			}
		}
	}
	if len(found) > before {
		return found
	}
	for _, w := range tried {
		if miss, ok := w.nearly(&m.cut); ok && !miss.Unread {
			return append(found, Finding{Key: e.key, Quote: miss.Quote, Score: max(best.score, Notable), Differs: e.held().differs(miss.Quote)})
		}
	}
	if best.score == 0 {
		return found
	}
	quote := m.r.quote(best.first, best.last)
	return append(found, Finding{Key: e.key, Quote: quote, Score: best.score, Differs: e.held().differs(quote)})
}
