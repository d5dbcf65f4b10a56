package app

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/rank"
	"github.com/mindful-harness/mindful-harness/internal/model/localjudge"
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
func (a *App) gathered(tx *store.Tx, query string, meant sense, limit int, sources []string) (*pool, error) {
	p, err := a.poolFor(tx, query, meant, sources)
	if err != nil {
		return nil, err
	}
	return p, p.gather(limit)
}

func (a *App) poolFor(tx *store.Tx, query string, meant sense, sources []string) (p *pool, err error) {
	p = &pool{
		tx: tx, query: rank.Parse(query), sources: sources, last: tx.Counters().LastItem,
		byID: map[int64]*candidate{}, nearness: map[int64]*rank.Nearness{},
	}
	if !a.asOf.IsZero() {
		if p.last, err = tx.LastItemRead(a.asOf); err != nil {
			return nil, err
		}
	}
	p.vector, err = meant.vectorIn(tx)
	return p, err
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
			if len(s.Shared) < len(sketches) { // some are filtered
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
	return slices.Concat([]string{e.Key, e.Value, e.Framing, e.Answer, e.Enables}, e.Alternatives, e.Connects, e.Cues, e.ReviseIf, e.From, e.Texts())
}

func (c *candidate) result(s mind.State, q *rank.Query) Result {
	if e := c.entry; e != nil {
		return Result{Kind: string(e.Kind), ID: e.Key, Quote: e.Value, Score: c.Score, Time: e.Born.At, Entry: new(viewIn(s, *e))}
	}
	return resultOf(c.item, c.quote(q), c.Score)
}

func resultOf(it *item.Item, quote string, score float64) Result {
	return Result{
		Kind: "item", ID: it.ID, ExternalID: it.ExternalID, Quote: quote, Score: score,
		Source: it.Source, Title: it.Title, Author: it.Author, Time: it.Time,
	}
}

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
	only    []bool   // by id, the items that pass the filters; nil for all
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
		Latest: p.latestHolding,
		Last:   p.last, Items: min(p.tx.Counters().Items, int(p.last)),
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

func (p *pool) admits(id int64) bool { return id <= p.last && (p.only == nil || p.only[id]) }

func (p *pool) latestHolding(terms []string, last int64, limit int) ([]int64, error) {
	if p.only == nil {
		return p.tx.LatestHolding(terms, p.sources, last, limit)
	}
	ids, err := p.tx.LatestHolding(terms, p.sources, last, math.MaxInt32)
	ids = slices.DeleteFunc(ids, func(id int64) bool { return !p.admits(id) })
	return ids[max(0, len(ids)-limit):], err
}

// read adds items in order: at least the fewest, and then until it has read enough.
func (p *pool) read(ids []int64, fewest int) error {
	var added []*candidate
	size := 0
	for _, id := range ids {
		if _, seen := p.byID[id]; seen || !p.admits(id) {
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
		return p.admits, nil
	}
	isOpen, err := fromSources(p.tx, p.sources)
	return func(id int64) bool { return p.admits(id) && isOpen(id) }, err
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
