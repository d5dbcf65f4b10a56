package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A Searching asks for one page of results. With a filter, only items are searched.
type Searching struct {
	Query          string // with none, the latest come first
	Sender, Source string // the first is an address, a domain or a name
	Since, Until   time.Time
	Offset, Limit  int
}

// WithDates reads the first and the last day as people type them. Either may be empty.
func (s Searching) WithDates(since, until string, now time.Time) (_ Searching, err error) {
	if strings.TrimSpace(since) != "" {
		s.Since, err = when.Start(since, now, when.Past)
	}
	if strings.TrimSpace(until) != "" && err == nil {
		s.Until, err = when.End(until, now, when.Past)
	}
	if err == nil && !s.Until.IsZero() && s.Until.Before(s.Since) {
		err = fault.Invalid("the last day is before the first", "swap them")
	}
	return s, err
}

// Filtered reports whether the search has any filter.
func (s Searching) Filtered() bool { return s.Source != "" || s.needsCatalogue() }

func (s Searching) needsCatalogue() bool {
	return s.Sender != "" || !s.Since.IsZero() || !s.Until.IsZero()
}

// Found is one page of results.
type Found struct {
	Results []Result `json:"results"`
	Total   int      `json:"total"`
	Cut     bool     `json:"cut,omitempty" jsonschema:"More items match than are counted; narrow the search to reach them"`
	Next    int      `json:"next_offset,omitempty" jsonschema:"The offset of the next page; absent on the last"`
}

// Count says how many were found.
func (f Found) Count() string {
	if f.Cut {
		return "over " + display.Count(mostCounted, "result")
	}
	return display.Count(f.Total, "result")
}

// mostCounted bounds the cost of a search for common words.
const mostCounted = 1000

// Search gives the best matches first, and after them every other item that has all the words, the last read first.
// Pages of the same length never overlap.
func (a *App) Search(ctx context.Context, in Searching) (Found, error) {
	in.Sender, in.Source = strings.TrimSpace(in.Sender), strings.TrimSpace(in.Source)
	if err := cmp.Or(checkLimit(in.Limit), mind.CheckText(in.Sender, in.Source)); err != nil {
		return Found{}, err
	}
	if in.Offset < 0 {
		return Found{}, fault.Invalid("the offset is below zero", "give how many results to skip")
	}
	meant, err := a.senseOf(ctx, in.Query)
	if err != nil {
		return Found{}, err
	}
	found, err := read(ctx, a, func(tx *store.Tx) (Found, error) {
		sources, err := a.searchedSources(tx, in.Source)
		if err != nil {
			return Found{}, err
		}
		p, err := a.poolFor(tx, in.Query, meant, sources)
		if err != nil {
			return Found{}, err
		}
		listing := strings.TrimSpace(in.Query) == ""
		if !listing && !in.needsCatalogue() {
			return a.matches(p, in)
		}
		c, err := a.catalogue(tx)
		if err != nil {
			return Found{}, err
		}
		selected := c.selected(in, sources)
		if p.last < c.last { // a view of the past
			selected = without(selected, func(it catalogued) bool { return it.id > p.last })
		}
		if listing {
			return latest(tx, selected, in)
		}
		p.only = make([]bool, p.last+1)
		for _, it := range selected {
			p.only[it.id] = true
		}
		return a.matches(p, in)
	})
	if next := in.Offset + in.Limit; in.Limit < found.Total-in.Offset {
		found.Next = next
	}
	found.Results = append([]Result{}, found.Results...)
	return found, err
}

// searchedSources returns nil for all.
func (a *App) searchedSources(tx *store.Tx, named string) ([]string, error) {
	sources, err := a.visibleSources(tx)
	if err != nil || named == "" {
		return sources, err
	}
	if sources == nil {
		sources, err = tx.Sources()
	}
	return append([]string{}, without(sources, func(source string) bool { return !strings.EqualFold(source, named) })...), err
}

func (a *App) matches(p *pool, in Searching) (found Found, err error) {
	s, err := a.state(p.tx)
	if err == nil {
		err = p.gather(in.Limit)
	}
	if err == nil && !in.Filtered() {
		err = a.readEntries(p, s)
	}
	if err != nil {
		return found, err
	}
	best := p.ranked()
	var others []int64
	if terms := p.query.Indexed(); len(terms) > 0 {
		if others, err = p.latestHolding(terms, p.last, mostCounted+1); err != nil {
			return found, err
		}
		slices.Reverse(others)
		found.Cut = len(others) > mostCounted
		others = without(firstOf(others, mostCounted), func(id int64) bool { return p.byID[id] != nil && p.byID[id].Score > 0 })
	}
	found.Total = len(best) + len(others)
	page := firstOf(best[min(in.Offset, len(best)):], in.Limit)
	later := firstOf(others[min(max(in.Offset-len(best), 0), len(others)):], in.Limit-len(page))
	if err := p.read(later, len(later)); err != nil {
		return found, err
	}
	for _, id := range later {
		if c := p.byID[id]; c != nil {
			page = append(slices.Clip(page), c)
		}
	}
	found.Results = make([]Result, len(page))
	inParallel(len(page), func(i int) { found.Results[i] = page[i].result(s, p.query) })
	return found, nil
}

// latest lists what has happened, the newest first, and only then what is to come, such as meetings.
func latest(tx *store.Tx, items []catalogued, in Searching) (Found, error) {
	const opening = 300
	found, past := Found{Total: len(items)}, from(items, tx.Now.Add(time.Second))
	for n := in.Offset; n < len(items) && len(found.Results) < in.Limit; n++ {
		at := n
		if n < past {
			at = past - 1 - n
		}
		it, err := tx.Item(items[at].id)
		if it == nil {
			return found, err
		}
		text := strings.TrimPrefix(strings.ToValidUTF8(it.Text[:min(len(it.Text), 4*opening+len(it.Title))], ""), it.Title)
		found.Results = append(found.Results, resultOf(it, display.Short(text, opening), 0))
	}
	return found, nil
}
