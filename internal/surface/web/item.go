package web

import (
	"context"
	"net/http"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

const bearingsShown = 8

type itemView struct {
	app.Item
	Heading  stretch
	Body     reading
	Attached []reading
	Missing  bool // a quote was asked for, and is not in this version
	Bearings []passage
	Nearest  []app.Item
}

func (s *server) itemPage(w http.ResponseWriter, r *http.Request) {
	v, err := s.readItem(r.Context(), r)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.render(w, r, http.StatusOK, "item.html", v.Heading.text(), v)
}

func (s *server) readItem(ctx context.Context, r *http.Request) (v itemView, err error) {
	if v.Item, err = mine(ctx).Item(ctx, r.PathValue("id")); err != nil {
		return v, err
	}
	if v.Bearings, err = s.bearings(ctx, v.ID, r.URL.Query().Get("key"), r.URL.RequestURI()); err != nil {
		return v, err
	}
	quote := r.URL.Query().Get("quote")
	m := newMarker(quote)
	if quote == "" && len(v.Bearings) > 0 {
		m = newMarker(v.Bearings[0].Quote)
	}
	v.Body = m.read("", v.Title, v.Text)
	for _, a := range v.Attachments {
		v.Attached = append(v.Attached, m.read(a.Name, "", a.Text))
	}
	if v.Heading = m.mark(stretch{Before: v.Title}); v.Title == "" {
		v.Heading.Before = "Untitled"
	}
	v.Missing = quote != "" && !m.found
	v.Nearest, err = s.nearest(ctx, v.Distinction)
	return v, err
}

func (s *server) nearest(ctx context.Context, d *item.Distinction) (items []app.Item, err error) {
	if d == nil {
		return nil, nil
	}
	for _, id := range d.Nearest[:min(3, len(d.Nearest))] {
		it, err := mine(ctx).Item(ctx, itemRef(id))
		if err == nil {
			items = append(items, it)
		} else if !isMissing(err) { // one may have been forgotten
			return nil, err
		}
	}
	return items, nil
}

// bearings returns the item's evidence, on the entry that the reader came from first.
func (s *server) bearings(ctx context.Context, id int64, from, back string) (found []passage, err error) {
	keys, err := mine(ctx).KeysQuoting(ctx, id)
	if err != nil {
		return nil, err
	}
	if at := slices.Index(keys, from); at > 0 {
		keys[0], keys[at] = from, keys[0]
	}
	cards, err := s.cards(ctx, keys[:min(len(keys), bearingsShown)], back)
	if err != nil {
		return nil, err
	}
	for _, c := range cards {
		c.InItem = true
		for _, ev := range c.Evidence {
			if ev.Item == id {
				found = append(found, passage{ev, c})
			}
		}
	}
	return found, nil
}
