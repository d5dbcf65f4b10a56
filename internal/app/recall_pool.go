package app

import (
	"cmp"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/rank"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// Reading items is most of a search's cost, so it reads many short ones or a few long ones.
const (
	mostShortlisted = 120
	fewestRead      = 20
	bytesToRead     = 60 << 10
	latestUnindexed = 2000 // items searched for a query of only stop words
	threadsFollowed = 20   // around the best items
	threadReach     = 2
)

// A candidate is an item or an entry that a search has read.
type candidate struct {
	*rank.Reading
	item  *item.Item
	entry *mind.Entry
}

// A pool is the candidates of one search.
type pool struct {
	tx      *store.Tx
	query   *rank.Query
	sources []string // nil for all
	last    int64    // later items are left out
	all     []*candidate
	unread  rank.Crowd
	byID    map[int64]*candidate // nil for an item that is gone or left out

	vector   []float32 // of the query, or nil to go by words alone
	nearness map[int64]*rank.Nearness
	compared int // vectors
}

// gather reads the shortlist and the nearest items, and then the neighbours of the best brief ones.
func (p *pool) gather(limit int) error {
	most, fewest := mostShortlisted, fewestRead
	if p.query.Unindexed() {
		most, fewest = latestUnindexed, latestUnindexed
	}
	ids, err := p.query.Shortlist(rank.Index{
		Latest: func(terms []string, last int64, limit int) ([]int64, error) {
			return p.tx.LatestHolding(terms, p.sources, last, limit)
		},
		Last: p.last, Items: min(p.tx.Counters().Items, int(p.last)),
	}, max(most, limit))
	if err != nil {
		return err
	}
	if err := p.read(ids, max(fewest, limit)); err != nil {
		return err
	}
	if err := p.readNearest(limit); err != nil {
		return err
	}
	best := p.ranked()
	var stretches [][]int64
	for _, c := range best[:min(len(best), threadsFollowed)] {
		if c.Brief() {
			stretch, err := p.tx.Around(*c.item, threadReach, p.sources)
			if err != nil {
				return err
			}
			stretches = append(stretches, stretch)
		}
	}
	if err := p.read(slices.Concat(stretches...), fewestRead); err != nil {
		return err
	}
	for _, stretch := range stretches {
		for i := 1; i < len(stretch); i++ {
			if before, after := p.byID[stretch[i-1]], p.byID[stretch[i]]; before != nil && after != nil {
				before.After, after.Before = after.Reading, before.Reading
			}
		}
	}
	return nil
}

// read adds items in order: at least the fewest, and then until it has read enough.
func (p *pool) read(ids []int64, fewest int) error {
	var added []*candidate
	size := 0
	for _, id := range ids {
		if _, seen := p.byID[id]; seen || id > p.last {
			continue
		}
		if size >= bytesToRead && len(added) >= fewest {
			break
		}
		it, err := p.tx.Item(id)
		if err != nil {
			return err
		}
		if p.byID[id] = nil; it != nil && (p.sources == nil || slices.Contains(p.sources, it.Source)) {
			p.byID[id] = &candidate{item: it}
			added, size = append(added, p.byID[id]), size+len(it.Text)
		}
	}
	inParallel(len(added), func(i int) {
		it := added[i].item
		texts := it.Own()
		if len(texts) > 0 && it.Title != "" && texts[0] != it.Title {
			texts = append(texts, it.Title) // a reply's subject is no evidence, but it says what the reply is about
		}
		added[i].Reading = p.query.Read(rank.Document{Texts: texts, Author: it.Author, Thread: it.Thread, Time: it.Time})
	})
	for _, c := range added {
		var err error
		if c.Nearness, err = p.nearnessOf(c.item.ID); err != nil {
			return err
		}
	}
	p.all = append(p.all, added...)
	return nil
}

// ranked returns the candidates that answer the query at all, best first.
func (p *pool) ranked() []*candidate {
	readings := make([]*rank.Reading, len(p.all))
	for i, c := range p.all {
		readings[i] = c.Reading
	}
	p.query.Score(readings, p.unread)
	best := slices.DeleteFunc(slices.Clone(p.all), func(c *candidate) bool { return c.Score == 0 })
	slices.SortStableFunc(best, func(a, b *candidate) int { return cmp.Compare(b.Score, a.Score) })
	return best
}
