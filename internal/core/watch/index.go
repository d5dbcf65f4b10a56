package watch

import (
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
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
	except   map[string][]string // each query's Except, by key
}

type entry struct {
	key  string
	held func() english.Claim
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
	x := &Index{except: map[string][]string{}}
	for i, q := range queries {
		if q.Except != nil {
			x.except[q.Key] = q.Except
		}
		x.entries = append(x.entries, entry{q.Key, sync.OnceValue(func() english.Claim { return english.NewClaim(q.Text) })})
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
	if len(x.except) == 0 {
		return x.matchAll(r)
	}
	return slices.DeleteFunc(x.matchAll(r), func(f Finding) bool { return r.item.IsAmong(x.except[f.Key]) })
}

func (x *Index) matchAll(r *Reading) []Finding {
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
			return append(found, Finding{Key: e.key, Quote: miss.Quote, Score: max(best.score, Notable), Differs: e.held().Differs(miss.Quote)})
		}
	}
	if best.score == 0 {
		return found
	}
	quote := m.r.quote(best.first, best.last)
	return append(found, Finding{Key: e.key, Quote: quote, Score: best.score, Differs: e.held().Differs(quote)})
}

// A sieve has an index's postings side by side, in buckets by their terms' keys.
// Every term of every item goes through it, so it is small enough to stay in a processor's cache.
type sieve struct {
	starts   []int32 // of each bucket, and then the end of the last
	postings []keyedPosting
}

type keyedPosting struct {
	key termKey
	posting
}

// newSieve takes the postings of each key.
func newSieve(keys []termKey, postings [][]posting) (s sieve) {
	buckets := make([][]keyedPosting, 1<<bits.Len(uint(len(keys))))
	for id, key := range keys {
		b := key & termKey(len(buckets)-1)
		for _, p := range postings[id] {
			buckets[b] = append(buckets[b], keyedPosting{key, p})
		}
	}
	s.starts = make([]int32, 1, len(buckets)+1)
	for _, bucket := range buckets {
		s.postings = append(s.postings, bucket...)
		s.starts = append(s.starts, int32(len(s.postings)))
	}
	return s
}

// bucket returns the postings of a key, among those of a few others.
func (s *sieve) bucket(key termKey) []keyedPosting {
	b := key & termKey(len(s.starts)-2)
	return s.postings[s.starts[b]:s.starts[b+1]]
}

// NearMisses returns the first near miss of each query that has one, by key. Unlike
// Match it tries every rule, since an item in another language has none of their words.
func (x *Index) NearMisses(r *Reading) map[string]english.NearMiss {
	misses := map[string]english.NearMiss{}
	var cut cutter
	cut.begin(r)
	for i, p := range x.probes {
		key := x.entries[p.entry].key
		if _, has := misses[key]; has || p.wire == nil || i > 0 && x.probes[i-1].wire == p.wire {
			continue
		}
		if miss, ok := p.wire.nearly(&cut); ok {
			misses[key] = miss
		}
	}
	return misses
}

// Matching takes up to a hundred times the memory of the text, so a text
// longer than a book is read and matched in pieces.
const (
	pieceBytes   = 1 << 20
	longestLabel = 64 << 10 // of the title and the author, which go with every piece
)

func isLong(it item.Item, own []string) bool {
	size := len(it.Title) + len(it.Author)
	for _, stretch := range own {
		size += len(stretch)
	}
	return size > pieceBytes
}

// readLong keeps only the terms, the layout, and where the pieces are.
func readLong(it item.Item, own []string) *Reading {
	it.Title, it.Author = it.Title[:cutWithin(it.Title, longestLabel)], it.Author[:cutWithin(it.Author, longestLabel)]
	r := &Reading{item: it, pieces: inPieces(own)}
	for _, piece := range r.pieces {
		part := readWhole(it, piece)
		// The pieces' sentences share numbers, which like a shared hash only causes needless reading.
		r.layout = append(r.layout, part.Layout()...)
		for _, term := range part.terms {
			r.intern(term)
		}
	}
	return r
}

func inPieces(own []string) [][]string {
	pieces, size := [][]string{nil}, 0
	for _, rest := range own {
		for rest != "" {
			n := cutWithin(rest, pieceBytes)
			if size += n; size > pieceBytes {
				pieces, size = append(pieces, nil), n
			}
			last := &pieces[len(pieces)-1]
			*last, rest = append(*last, rest[:n]), rest[n:]
		}
	}
	return pieces
}

// cutWithin returns where to cut s to most bytes: between paragraphs, or else between sentences.
func cutWithin(s string, most int) int {
	if len(s) <= most {
		return len(s)
	}
	for most > 0 && !utf8.RuneStart(s[most]) {
		most--
	}
	from := max(most-8<<10, 0)
	if i := strings.LastIndex(s[from:most], "\n\n"); i > 0 {
		return from + i
	}
	if spans := english.SentenceSpans(s[from:most]); len(spans) > 1 {
		return from + spans[len(spans)-1][0]
	}
	return max(most, 1)
}

// matchLong gives what Match would for the whole: its trips, or else the best passage.
func (x *Index) matchLong(r *Reading) (found []Finding) {
	ruled, best := map[string][]Finding{}, map[string]Finding{}
	for _, piece := range r.pieces {
		for _, f := range x.Match(readWhole(r.item, piece)) {
			if f.Rule != "" {
				ruled[f.Key] = append(ruled[f.Key], f)
			} else if f.Score > best[f.Key].Score {
				best[f.Key] = f
			}
		}
	}
	for _, e := range x.entries {
		if passage, related := best[e.key]; related && ruled[e.key] == nil {
			found = append(found, passage)
		}
		found = append(found, eachOnce(ruled[e.key])...)
	}
	return found
}
