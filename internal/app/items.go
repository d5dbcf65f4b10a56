package app

import (
	"context"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// An Item is an item as it is shown.
type Item struct {
	ID          int64             `json:"id"`
	Version     int               `json:"version"`
	ExternalID  string            `json:"external_id"`
	Source      string            `json:"source"`
	Title       string            `json:"title"`
	Author      string            `json:"author"`
	Time        time.Time         `json:"time"`
	Thread      string            `json:"thread,omitempty"`
	Location    string            `json:"location,omitempty"`
	Link        string            `json:"link,omitempty"`
	Event       *item.Event       `json:"event,omitempty"`
	Distinction *item.Distinction `json:"distinction,omitempty"`
	Bulk        bool              `json:"bulk"`
	Text        string            `json:"text"`
	Attachments []item.Attachment `json:"attachments,omitempty"`
}

func (a *App) viewItem(it item.Item) Item {
	if !a.caller.IsOperator() {
		it.Location = "" // a path on the server, or an address that may be secret
	}
	return Item{
		ID: it.ID, Version: it.Version, ExternalID: it.ExternalID, Source: it.Source, Title: it.Title, Author: it.Author,
		Time: it.Time, Thread: it.Thread, Location: it.Location, Bulk: it.Bulk, Text: it.Text, Attachments: it.Attachments,
		Link: it.Link, Event: it.Event, Distinction: it.Distinction,
	}
}

// A Page selects items. An empty Source means any.
type Page struct {
	Source string
	Offset int
	Limit  int
}

// Items returns items, the latest written first.
func (a *App) Items(ctx context.Context, p Page) ([]Item, error) {
	if err := checkLimit(p.Limit); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) ([]Item, error) {
		v, err := a.agentFilter(tx)
		if err != nil {
			return nil, err
		}
		items, err := tx.Items(store.ItemFilter{Source: p.Source, ReadBy: a.asOf, Offset: max(p.Offset, 0), Limit: p.Limit})
		items = v.items(items)
		views := make([]Item, len(items))
		for i, it := range items {
			views[i] = a.viewItem(it)
		}
		return views, err
	})
}

// Item returns one item, by its id or its external id.
func (a *App) Item(ctx context.Context, ref string) (Item, error) {
	return read(ctx, a, func(tx *store.Tx) (Item, error) {
		it, err := a.visibleItem(tx, ref)
		return a.viewItem(it), err
	})
}

// KeysQuoting returns the keys of the entries that have evidence from an item.
func (a *App) KeysQuoting(ctx context.Context, id int64) ([]string, error) {
	return read(ctx, a, func(tx *store.Tx) (keys []string, err error) {
		evidence, err := tx.EvidenceFromItem(id)
		for _, ev := range evidence {
			keys = append(keys, ev.Key)
		}
		slices.Sort(keys)
		return slices.Compact(keys), err
	})
}

func checkLimit(limit int) error {
	if limit < 1 {
		return fault.Invalid("the limit is less than 1", "ask for one result or more")
	}
	return nil
}
