package app

import (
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
