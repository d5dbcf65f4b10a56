package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/rank"
	"github.com/mindful-harness/mindful-harness/internal/model/localjudge"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// These bound the work of a search by meaning, however many items there are.
const (
	nearestCompared = 200    // items, by all their vectors
	vectorsCompared = 20_000 // of those items
	nearestRead     = 40
	authorsSought   = 10 // the best items by words, whose authors a query may name
)

// A sense is what a query means to one embedder. The zero sense searches by words alone.
type sense struct {
	vector   []float32
	embedder string
}

// senseOf embeds a query, outside any transaction. It loads no model unless there are vectors to compare with.
func (a *App) senseOf(ctx context.Context, query string) (s sense, err error) {
	if a.local == nil || !rank.Parse(query).HasSubject() {
		return s, nil
	}
	subject, err := read(ctx, a, func(tx *store.Tx) (string, error) {
		if usable, err := a.hasUsableVectors(tx); !usable || err != nil {
			return "", err
		}
		if !rank.MayName(query) {
			return query, nil
		}
		authors, err := a.likelyAuthors(tx, query)
		return rank.WithoutAuthors(query, authors), err
	})
	if err == nil && subject != "" {
		s.vector, s.embedder = a.embedQuery(ctx, subject)
	}
	return s, err
}

func (a *App) hasUsableVectors(tx *store.Tx) (bool, error) {
	if has, err := tx.HasVectors(); !has || err != nil {
		return false, err
	}
	settings, err := tx.Settings()
	if err != nil {
		return false, err
	}
	local, _ := a.local.chosenIn(settings) // a mistyped setting is reported by the commands that judge
	stored, err := tx.Embedder()
	return local != nil && local.set.EmbedderName() == stored, err
}

// likelyAuthors returns the authors of the best items by words, of those that the caller may see.
func (a *App) likelyAuthors(tx *store.Tx, query string) (authors []string, err error) {
	sources, err := a.visibleSources(tx)
	if err != nil {
		return nil, err
	}
	p, err := a.gathered(tx, query, sense{}, authorsSought, sources)
	if err != nil {
		return nil, err
	}
	for _, c := range p.ranked() {
		if len(authors) < authorsSought {
			authors = append(authors, c.item.Author)
		}
	}
	return authors, nil
}

// vectorIn returns nil if the stored vectors have become another embedder's since the query was embedded.
func (s sense) vectorIn(tx *store.Tx) ([]float32, error) {
	if s.vector == nil {
		return nil, nil
	}
	if stored, err := tx.Embedder(); stored != s.embedder || err != nil {
		return nil, err
	}
	return s.vector, nil
}

// readNearest adds the items that are nearest in meaning, if they are near enough.
func (p *pool) readNearest(limit int) error {
	if p.vector == nil {
		return nil
	}
	searched, err := p.searched()
	if err != nil {
		return err
	}
	ids, err := p.tx.NearestAmong(p.vector, max(nearestCompared, limit), searched)
	if err != nil {
		return err
	}
	var near []int64
	for i, id := range ids {
		if p.compared >= vectorsCompared && i >= limit {
			break
		}
		n, err := p.nearnessOf(id)
		if err != nil {
			return err
		}
		if n != nil && n.Value >= rank.NearEnough {
			near = append(near, id)
		}
	}
	slices.SortStableFunc(near, func(a, b int64) int { return cmp.Compare(p.nearness[b].Value, p.nearness[a].Value) })
	return p.read(near[:min(len(near), max(nearestRead, limit))], max(fewestRead, limit))
}

// searched tells which items the search is of, so that the others take no place among the nearest.
func (p *pool) searched() (func(id int64) bool, error) {
	if p.sources == nil {
		return func(id int64) bool { return id <= p.last }, nil
	}
	isOpen, err := fromSources(p.tx, p.sources)
	return func(id int64) bool { return id <= p.last && isOpen(id) }, err
}

// nearnessOf returns nil for an item without vectors, and in a search by words alone.
func (p *pool) nearnessOf(id int64) (*rank.Nearness, error) {
	if n, known := p.nearness[id]; known || p.vector == nil {
		return n, nil
	}
	rows, err := p.tx.Vectors(id)
	p.nearness[id], p.compared = rank.NearnessOf(p.vector, rows), p.compared+len(rows)
	return p.nearness[id], err
}

// quote returns the passage with the query's words or, of an item that was found more by its meaning, its nearest sentence.
func (c *candidate) quote(q *rank.Query) string {
	if n := c.Nearness; n != nil && n.Value >= rank.NearEnough && !q.MostlyIn(c.Reading) {
		cut := localjudge.Cut(*c.item)
		if rows := slices.Concat([]string{cut.Title}, cut.Body); n.Row < len(rows) {
			return rows[n.Row]
		}
	}
	return cmp.Or(q.Quote(c.Texts), c.item.Title)
}
