package web

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"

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

// textShown bounds one text on a page, in bytes. A document can be 64 MiB.
const textShown = 200 << 10

// A reading is a text laid out for the page.
type reading struct {
	Name      string
	Stretches []stretch
	Cut       bool
}

// A stretch is a run of text, split where the quote is in it.
type stretch struct {
	Before, Marked, After string
	Aside                 bool // a quoted reply or a signature, which is never evidence
}

func (s stretch) text() string { return s.Before + s.Marked + s.After }

// A marker marks the first place where its quote stands in an author's own words.
type marker struct {
	pattern *regexp.Regexp
	found   bool
}

// newMarker lets lines break anywhere in the quote.
func newMarker(quote string) *marker {
	const longest = 4 << 10
	words := strings.Fields(strings.ToValidUTF8(quote[:min(len(quote), longest)], ""))
	if len(words) == 0 {
		return &marker{}
	}
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	return &marker{pattern: regexp.MustCompile(strings.Join(words, `[\s\pZ]+`))}
}

func (m *marker) find(text string) []int {
	if m.pattern == nil || m.found {
		return nil
	}
	return m.pattern.FindStringIndex(text)
}

func (m *marker) mark(s stretch) stretch {
	at := m.find(s.Before)
	if at == nil || s.Aside {
		return s
	}
	m.found = true
	return stretch{Before: s.Before[:at[0]], Marked: s.Before[at[0]:at[1]], After: s.Before[at[1]:]}
}

func (m *marker) read(name, title, text string) reading {
	r := reading{Name: name, Cut: len(text) > textShown}
	if r.Cut {
		start := 0
		if at := m.find(text); at != nil {
			start = max(0, at[0]-textShown/2)
		}
		text = strings.ToValidUTF8(text[start:min(len(text), start+textShown)], "")
	}
	for _, s := range stretchesOf(title, text) {
		if s.Before = strings.Trim(s.Before, "\r\n"); strings.TrimSpace(s.Before) != "" {
			r.Stretches = append(r.Stretches, m.mark(s))
		}
	}
	return r
}

// stretchesOf splits a text into its author's own words and the rest, losing none of it.
func stretchesOf(title, text string) (all []stretch) {
	own := item.Item{Title: title, Text: text}.Own()
	own = own[min(len(own), len(item.Item{Title: title}.Own())):] // the title comes first
	start, end := 0, 0                                            // of the own words gathered so far
	for _, words := range own {
		gap := strings.Index(text[end:], words)
		if gap < 0 {
			continue
		}
		if between := text[end : end+gap]; strings.TrimSpace(between) != "" {
			all = append(all, stretch{Before: text[start:end]}, stretch{Before: between, Aside: true})
			start = end + gap
		}
		end += gap + len(words)
	}
	return append(all, stretch{Before: text[start:end]}, stretch{Before: text[end:], Aside: true})
}
