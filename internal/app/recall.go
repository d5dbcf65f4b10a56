package app

import (
	"context"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/rank"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A Result is an entry or an item that answers a query.
type Result struct {
	Kind       string    `json:"kind"` // "item", or the kind of entry
	ID         any       `json:"id"`   // an item's id, or an entry's key
	ExternalID string    `json:"external_id"`
	Quote      string    `json:"quote"`
	Score      float64   `json:"score"`
	Source     string    `json:"source,omitempty"`
	Title      string    `json:"title,omitempty"`
	Author     string    `json:"author,omitempty"`
	Time       time.Time `json:"time"`
	Entry      *Entry    `json:"entry,omitempty"`
}

// Recall searches entries and items, best first. Any text is a valid query.
func (a *App) Recall(ctx context.Context, query string, limit int) ([]Result, error) {
	if err := checkLimit(limit); err != nil {
		return nil, err
	}
	meant, err := a.senseOf(ctx, query)
	if err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) ([]Result, error) {
		s, err := a.state(tx)
		if err != nil {
			return nil, err
		}
		sources, err := a.visibleSources(tx)
		if err != nil {
			return nil, err
		}
		return a.search(tx, s, query, meant, limit, sources)
	})
}

// search looks in the given sources, or in all if that is nil.
func (a *App) search(tx *store.Tx, s mind.State, query string, meant sense, limit int, sources []string) ([]Result, error) {
	p, err := a.gathered(tx, query, meant, limit, sources)
	if err != nil {
		return nil, err
	}
	if err := a.readEntries(p, s); err != nil {
		return nil, err
	}
	best := p.ranked()
	results := make([]Result, min(limit, len(best)))
	inParallel(len(results), func(i int) { results[i] = best[i].result(s, p.query) })
	return results, nil
}

// gathered returns a pool of the items that could answer a query.
func (a *App) gathered(tx *store.Tx, query string, meant sense, limit int, sources []string) (p *pool, err error) {
	p = &pool{
		tx: tx, query: rank.Parse(query), sources: sources, last: tx.Counters().LastItem,
		byID: map[int64]*candidate{}, nearness: map[int64]*rank.Nearness{},
	}
	if !a.asOf.IsZero() {
		if p.last, err = tx.LastItemRead(a.asOf); err != nil {
			return nil, err
		}
	}
	if p.vector, err = meant.vectorIn(tx); err != nil {
		return nil, err
	}
	return p, p.gather(limit)
}

// readEntries adds the entries that could answer the query. Sketches cost more
// than one search saves, so they are made for the second.
func (a *App) readEntries(p *pool, s mind.State) error {
	passes := func(int) bool { return false }
	if a.asOf.IsZero() && a.memory.searched.Swap(true) {
		all, err := a.present(p.tx)
		if err != nil {
			return err
		}
		sketches := all.sketches()
		passes = func(i int) bool {
			if len(s.Shared) < len(sketches) { // some are veiled
				i = all.state.Position(s.Shared[i].Key)
			}
			return p.query.Passes(sketches[i], &p.unread)
		}
	}
	for i, e := range s.Shared {
		if !passes(i) {
			p.all = append(p.all, &candidate{entry: e, Reading: p.query.Read(rank.Document{Texts: searchable(e), Time: e.Born.At})})
		}
	}
	return nil
}

func searchable(e *mind.Entry) []string {
	return slices.Concat([]string{e.Key, e.Value, e.Framing, e.Answer, e.Enables}, e.Alternatives, e.Connects, e.Cues)
}

func (c *candidate) result(s mind.State, q *rank.Query) Result {
	if e := c.entry; e != nil {
		return Result{Kind: string(e.Kind), ID: e.Key, Quote: e.Value, Score: c.Score, Time: e.Born.At, Entry: new(viewIn(s, *e))}
	}
	it := c.item
	return Result{
		Kind: "item", ID: it.ID, ExternalID: it.ExternalID, Quote: c.quote(q), Score: c.Score,
		Source: it.Source, Title: it.Title, Author: it.Author, Time: it.Time,
	}
}
