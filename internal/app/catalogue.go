package app

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A catalogue has the sender, source and time of every item, so that filters and counts read none. It never changes.
type catalogue struct {
	last, rewrites int64
	items          []catalogued // the oldest first
	names          []string     // of senders and sources
	numbers        map[string]int32
	bySource       map[string]int
}

type catalogued struct {
	id, at              int64
	author, via, source int32
}

// catalogue reads only the items that have come since it was last asked, unless one has changed.
func (a *App) catalogue(tx *store.Tx) (*catalogue, error) {
	now := tx.Counters()
	c := &catalogue{last: now.LastItem, rewrites: now.Rewrites, numbers: map[string]int32{}, bySource: map[string]int{}}
	after := int64(0)
	if old := a.memory.catalogue.Load(); old != nil && old.rewrites == now.Rewrites && old.last <= now.LastItem {
		if old.last == now.LastItem {
			return old, nil
		}
		after, c.items, c.names, c.numbers, c.bySource = old.last, old.items, slices.Clip(old.names), maps.Clone(old.numbers), maps.Clone(old.bySource)
	}
	number := func(name string) int32 {
		if _, known := c.numbers[name]; !known {
			c.numbers[name], c.names = int32(len(c.names)), append(c.names, name)
		}
		return c.numbers[name]
	}
	var added []catalogued
	err := tx.EachHeading(after, func(h store.Heading) error {
		added = append(added, catalogued{h.ID, h.At, number(h.Author), number(h.Via), number(h.Source)})
		c.bySource[h.Source]++
		return nil
	})
	if err != nil {
		return nil, err
	}
	byTime := func(x, y catalogued) int { return cmp.Or(cmp.Compare(x.at, y.at), cmp.Compare(x.id, y.id)) }
	if slices.SortFunc(added, byTime); len(added) > 0 {
		settled, _ := slices.BinarySearchFunc(c.items, added[0], byTime)
		c.items = slices.Concat(c.items, added)
		slices.SortFunc(c.items[settled:], byTime)
	}
	a.memory.catalogue.Store(c)
	return c, nil
}

// selected returns the items that pass a search's filters, the oldest first. Unless sources is nil, they come from one of those.
func (c *catalogue) selected(s Searching, sources []string) []catalogued {
	items := c.items
	if !s.Since.IsZero() {
		items = items[from(items, s.Since):]
	}
	if !s.Until.IsZero() {
		items = items[:from(items, s.Until.Add(time.Second))]
	}
	if s.Sender == "" && sources == nil {
		return items
	}
	isSender, isSource := make([]bool, len(c.names)), make([]bool, len(c.names))
	for i, name := range c.names {
		isSender[i] = s.Sender == "" || name == s.Sender || item.Item{Author: name}.From(s.Sender)
		isSource[i] = sources == nil || slices.Contains(sources, name)
	}
	var passing []catalogued
	for _, it := range items {
		if (isSender[it.author] || isSender[it.via]) && isSource[it.source] {
			passing = append(passing, it)
		}
	}
	return passing
}

// from returns the place of the first item that is not before a moment.
func from(items []catalogued, at time.Time) int {
	return sort.Search(len(items), func(i int) bool { return items[i].at >= at.UnixMicro() })
}

// ItemsBySource counts what each source has brought, of those that the caller may read.
func (a *App) ItemsBySource(ctx context.Context) (map[string]int, error) {
	return read(ctx, a, func(tx *store.Tx) (map[string]int, error) {
		v, err := a.agentFilter(tx)
		if err != nil {
			return nil, err
		}
		c, err := a.catalogue(tx)
		if err != nil {
			return nil, err
		}
		counts := maps.Clone(c.bySource)
		maps.DeleteFunc(counts, func(source string, _ int) bool { return !v.shows(source) })
		return counts, nil
	})
}
