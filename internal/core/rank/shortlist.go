package rank

import (
	"cmp"
	"hash/fnv"
	"slices"
	"sort"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// These bound the work of a search, however many items there are.
const (
	sampleSize    = 100  // postings first read of each term
	postingBudget = 4000 // postings then read, of the rarest terms
	mostCrossings = 5    // look-ups of several terms at once
	dateWeight    = 3    // a named date counts as a fairly rare word
)

// An Index says which items hold terms.
type Index struct {
	// Latest returns, in order, the last limit ids up to last of the items that hold every term.
	Latest func(terms []string, last int64, limit int) ([]int64, error)
	Last   int64 // the highest id
	Items  int
}

// A list is the items known to hold some terms.
type list struct {
	terms   []string
	ids     []int64
	partial bool // earlier items hold them too
	holding int  // an estimate if partial
	weight  float64
}

// extend reads up to limit more of the list, going back in time.
func (l *list) extend(x Index, limit int) error {
	last := x.Last
	if len(l.ids) > 0 {
		last = l.ids[0] - 1
	}
	ids, err := x.Latest(l.terms, last, limit)
	l.ids, l.partial = append(ids, l.ids...), len(ids) == limit
	if l.holding = len(l.ids); l.partial {
		l.holding = max(l.holding, int(float64(len(l.ids))*float64(x.Items)/float64(x.Last-l.ids[0]+1)))
	}
	return err
}

// Shortlist returns up to limit ids, those that hold most of the query first,
// and learns how rare its terms are.
func (q *Query) Shortlist(x Index, limit int) ([]int64, error) {
	if q.literal {
		return q.latest(x, limit), nil
	}
	var lists []*list
	for _, term := range q.terms {
		lists = append(lists, &list{terms: []string{term}})
	}
	for _, d := range q.dates {
		if d.day > 0 {
			lists = append(lists, &list{terms: d.Terms()})
		}
		lists = append(lists, &list{terms: Date{d.year, d.month, 0}.Terms()})
	}
	rarestFirst, err := fetch(x, lists)
	if err != nil {
		return nil, err
	}
	for i, l := range lists {
		if l.weight = Rarity(l.holding, x.Items); i < len(q.terms) {
			q.rarity[i] = l.weight
		} else {
			l.weight = min(l.weight, dateWeight)
		}
	}
	if err := cross(x, rarestFirst); err != nil {
		return nil, err
	}
	return heaviest(lists, limit), nil
}

// latest stands in for a shortlist when the index cannot give one.
func (q *Query) latest(x Index, limit int) (ids []int64) {
	for id := x.Last; id > 0 && len(ids) < limit && q.Unindexed(); id-- {
		ids = append(ids, id)
	}
	return ids
}

// fetch reads the lists of the rarest terms whole, and the recent end of the others.
func fetch(x Index, lists []*list) (rarestFirst []*list, err error) {
	for _, l := range lists {
		if err := l.extend(x, sampleSize); err != nil {
			return nil, err
		}
	}
	rarestFirst = slices.DeleteFunc(slices.Clone(lists), func(l *list) bool { return l.holding == 0 })
	slices.SortStableFunc(rarestFirst, func(a, b *list) int { return cmp.Compare(a.holding, b.holding) })
	budget := postingBudget
	for _, l := range rarestFirst {
		// An estimate is too high for a word that has only lately become common, so one list is always tried.
		if l.partial && budget > 0 && (l.holding <= budget || budget == postingBudget) {
			if err := l.extend(x, budget); err != nil {
				return nil, err
			}
			budget -= len(l.ids) - sampleSize
		}
	}
	return rarestFirst, nil
}

// cross finds the earlier items that hold common terms together with the rarer
// ones. The database does that without handing over whole lists.
func cross(x Index, rarestFirst []*list) error {
	crossings := 0
	for _, l := range rarestFirst[min(1, len(rarestFirst)):] {
		if !l.partial || crossings == mostCrossings {
			continue
		}
		crossings++
		with := rarestFirst[0]
		ids, err := x.Latest(slices.Concat(with.terms, l.terms), x.Last, postingBudget/mostCrossings)
		if err != nil {
			return err
		}
		l.add(ids)
		with.add(ids)
	}
	return nil
}

func (l *list) add(ids []int64) {
	if l.partial {
		l.ids = append(l.ids, ids...)
		slices.Sort(l.ids)
		l.ids = slices.Compact(l.ids)
	}
}

type tally struct {
	id  int64
	sum float64
}

// heaviest returns the ids with the greatest sum of weights, and of equals the latest.
func heaviest(lists []*list, limit int) []int64 {
	size := 0
	for _, l := range lists {
		size += len(l.ids)
	}
	tallies, spare := make([]tally, 0, size), make([]tally, 0, size)
	for _, l := range lists {
		merged, rest := spare[:0], tallies
		for _, id := range l.ids {
			for len(rest) > 0 && rest[0].id < id {
				merged, rest = append(merged, rest[0]), rest[1:]
			}
			next := tally{id, l.weight}
			if len(rest) > 0 && rest[0].id == id {
				next.sum, rest = next.sum+rest[0].sum, rest[1:]
			}
			merged = append(merged, next)
		}
		merged = append(merged, rest...)
		tallies, spare = merged, tallies
	}
	best := make([]tally, 0, min(limit, len(tallies))+1)
	for _, t := range slices.Backward(tallies) {
		if len(best) < limit || t.sum > best[limit-1].sum {
			at := sort.Search(len(best), func(i int) bool { return best[i].sum < t.sum })
			best = slices.Insert(best, at, t)[:min(limit, len(best)+1)]
		}
	}
	ids := make([]int64, len(best))
	for i, t := range best {
		ids[i] = t.id
	}
	return ids
}

// A Sketch is enough of a document that has no author or thread to tell, for
// most queries, that it cannot answer them.
type Sketch struct {
	terms  bits
	length int
}

// bits is a Bloom filter.
type bits [8]uint64

func bitsOf(term string) (b bits) {
	h := fnv.New64a()
	_, _ = h.Write([]byte(term)) // a hash never fails
	for sum, i := h.Sum64(), 0; i < 3; sum, i = sum>>9, i+1 {
		b[sum>>6&7] |= 1 << (sum & 63)
	}
	return b
}

func (b *bits) has(term bits) bool {
	for i := range b {
		if b[i]&term[i] != term[i] {
			return false
		}
	}
	return true
}

// SketchOf sketches a document's texts.
func SketchOf(texts []string) *Sketch {
	s := &Sketch{}
	for _, passage := range texts {
		for _, t := range english.Tokens(passage) {
			if t.Stop {
				continue
			}
			s.length++
			first, second, _ := text.Characters(t.Term)
			for _, term := range [...]string{t.Term, first, second} {
				for i, word := range bitsOf(term) {
					s.terms[i] |= word
				}
			}
		}
	}
	return s
}

// A Crowd is the documents that were not read. They still count towards the usual length.
type Crowd struct{ documents, length int }

// Passes reports whether the document is sure to score nothing, and if so adds it to unread.
func (q *Query) Passes(s *Sketch, unread *Crowd) bool {
	if q.literal || len(q.dates) > 0 || slices.ContainsFunc(q.bits, s.terms.has) {
		return false
	}
	unread.documents++
	unread.length += s.length
	return true
}
