package app

import (
	"slices"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/store"
)

const mostTermsKept = 20_000

// termCounts remember how many items held each term, since counting a common one reads a long list.
type termCounts struct {
	mu     sync.Mutex
	byTerm map[string]termCount
}

type termCount struct {
	holding            int
	lastItem, rewrites int64
}

// count returns how many items hold a term, and reads only the items added since it was last asked.
func (c *termCounts) count(tx *store.Tx, term string) (int, error) {
	c.mu.Lock()
	known := c.byTerm[term]
	c.mu.Unlock()
	now := tx.Counters()
	if known.rewrites != now.Rewrites || known.lastItem > now.LastItem {
		known = termCount{}
	}
	if known.lastItem == now.LastItem {
		return known.holding, nil
	}
	more, err := tx.CountHoldingAfter(term, known.lastItem)
	if err != nil {
		return 0, err
	}
	tx.WhenTrue(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.byTerm == nil || len(c.byTerm) >= mostTermsKept {
			c.byTerm = map[string]termCount{}
		}
		c.byTerm[term] = termCount{known.holding + more, now.LastItem, now.Rewrites}
	})
	return known.holding + more, nil
}

// A corpus is the items among which a word's rarity is judged.
type corpus struct {
	items   int
	holding func(term string) (int, error)
}

func everyItem(tx *store.Tx, counts *termCounts) corpus {
	return corpus{tx.Counters().Items, func(term string) (int, error) { return counts.count(tx, term) }}
}

// corpusOf returns the items of some sources, or of all if that is nil.
func (a *App) corpusOf(tx *store.Tx, sources []string) (corpus, error) {
	if sources == nil {
		return everyItem(tx, &a.memory.terms), nil
	}
	all, err := itemsOf(tx, sources)
	return corpus{len(all), func(term string) (int, error) {
		ids, err := itemsOf(tx, sources, term)
		return len(ids), err
	}}, err
}

// itemsOf returns, in order, the ids of the items from some sources that hold every term.
func itemsOf(tx *store.Tx, sources []string, terms ...string) ([]int64, error) {
	last := tx.Counters().LastItem
	return tx.LatestHolding(terms, sources, last, int(last))
}

// fromSources returns a test for whether an item is from one of some sources.
func fromSources(tx *store.Tx, sources []string) (func(id int64) bool, error) {
	ids, err := itemsOf(tx, sources)
	return func(id int64) bool {
		_, found := slices.BinarySearch(ids, id)
		return found
	}, err
}
