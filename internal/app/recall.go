package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/rank"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/text"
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

	texts []string
}

const recallShortlist = 100

// Recall searches entries and items, best first. Any text is a valid query.
func (a *App) Recall(ctx context.Context, query string, limit int) ([]Result, error) {
	if err := checkLimit(limit); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) ([]Result, error) {
		q, results, err := recallItems(tx, query, max(limit, recallShortlist))
		if err != nil {
			return nil, err
		}
		s, err := a.state(tx)
		if err != nil {
			return nil, err
		}
		for _, e := range s.Entries {
			results = append(results, entryResult(s, e))
		}
		documents := make([][]string, len(results))
		for i, r := range results {
			documents[i] = text.Terms(r.Author + "\n" + strings.Join(r.texts, "\n"))
		}
		for i, score := range q.Score(documents) {
			results[i].Score = score
		}
		results = without(results, func(r Result) bool { return r.Score == 0 })
		slices.SortStableFunc(results, func(a, b Result) int { return cmp.Compare(b.Score, a.Score) })
		results = results[:min(limit, len(results))]
		for i, r := range results {
			results[i].Quote = cmp.Or(r.Quote, q.Quote(r.texts))
		}
		return results, nil
	})
}

func recallItems(tx *store.Tx, query string, limit int) (q rank.Query, results []Result, err error) {
	q, holding := rank.Query{}, map[string][]int64{}
	for _, term := range text.Terms(query) {
		if _, seen := q[term]; !seen {
			if holding[term], err = tx.Holding(term); err != nil {
				return nil, nil, err
			}
			q[term] = rank.Rarity(len(holding[term]), tx.Counters().Items)
		}
	}
	for _, id := range q.Shortlist(holding, limit) {
		it, err := tx.Item(id)
		if err != nil {
			return nil, nil, err
		}
		results = append(results, Result{
			Kind: "item", ID: id, ExternalID: it.ExternalID, Source: it.Source, Title: it.Title, Author: it.Author, Time: it.Time, texts: it.Own(),
		})
	}
	return q, results, nil
}

func entryResult(s mind.State, e mind.Entry) Result {
	return Result{
		Kind: string(e.Kind), ID: e.Key, Quote: e.Value, Time: e.Born.At, Entry: new(viewIn(s, e)),
		texts: slices.Concat([]string{e.Key, e.Value, e.Framing, e.Answer, e.Enables}, e.Alternatives, e.Connects, e.Cues),
	}
}
