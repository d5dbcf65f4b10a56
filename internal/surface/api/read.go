package api

import (
	"context"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

// Paging ends a list that goes on.
type Paging struct {
	Next int `json:"next_offset,omitempty" jsonschema:"The offset of the next page; absent on the last"`
}

type (
	alertList struct {
		Alerts []mind.Alert `json:"alerts"`
		Paging
	}
	alarmList struct {
		Alarms []app.Entry `json:"alarms"`
		Paging
	}
	driftList struct {
		Drift []app.Entry `json:"drift"`
		Paging
	}
	entryList struct {
		Entries []app.Entry `json:"entries"`
		Paging
	}
	itemList struct {
		Items []app.Item `json:"items"`
		Paging
	}
	sourceList struct {
		Sources []app.Source `json:"sources"`
		Paging
	}
)

// page cuts the page that was asked for out of a whole list.
func page[T any](r request, all []T) ([]T, Paging) {
	return trim(r, all[min(r.number(offset), len(all)):])
}

// trim ends a list that starts at the offset.
func trim[T any](r request, rest []T) ([]T, Paging) {
	if n := r.number(limit); len(rest) > n {
		return rest[:n], Paging{r.number(offset) + n}
	}
	return append([]T{}, rest...), Paging{}
}

func (r request) brief(ctx context.Context) (b brief.Brief, err error) {
	var from time.Time
	if text := r.text(since); text != "" {
		if from, err = when.Start(text, r.app.Now(), when.Past); err != nil {
			return b, err
		}
	}
	return r.app.Brief(ctx, from)
}

func (r request) alerts(ctx context.Context) (l alertList, err error) {
	all, err := r.app.Alerts(ctx)
	l.Alerts, l.Paging = page(r, all)
	return l, err
}

func (r request) alarms(ctx context.Context) (l alarmList, err error) {
	all, err := r.app.Alarms(ctx)
	l.Alarms, l.Paging = page(r, all)
	return l, err
}

func (r request) drift(ctx context.Context) (l driftList, err error) {
	all, err := r.app.Drift(ctx)
	l.Drift, l.Paging = page(r, all)
	return l, err
}

func (r request) sources(ctx context.Context) (l sourceList, err error) {
	all, err := r.app.Sources(ctx)
	l.Sources, l.Paging = page(r, all)
	return l, err
}

// entries gives the oldest first, as `list` does, so that a new entry shifts no page.
// Browse counts from the newest, so it is asked until it has the total that was assumed.
func (r request) entries(ctx context.Context) (l entryList, err error) {
	filter := app.Filter{OpenOnly: r.text(openOnly) == "true"}
	if name := r.text(kind); name != "" {
		if filter.Kind, err = mind.ParseKind(name); err != nil {
			return l, err
		}
	}
	for assumed := 0; ; {
		left := max(assumed-r.number(offset), 0)
		n := min(left, r.number(limit)+1)
		found, total, err := r.app.Browse(ctx, filter, left-n, n)
		if err != nil || total == assumed {
			slices.Reverse(found)
			l.Entries, l.Paging = trim(r, found)
			return l, err
		}
		assumed = total
	}
}

func (r request) why(ctx context.Context) (app.Why, error) { return r.app.Why(ctx, r.PathValue("key")) }

func (r request) recall(ctx context.Context) (app.Found, error) {
	in, err := app.Searching{Query: r.text(query), Sender: r.text(sender), Source: r.text(source), Offset: r.number(offset), Limit: r.number(best)}.
		WithDates(r.text(firstDay), r.text(lastDay), r.app.Now())
	if err == nil && in.Query == "" && !in.Filtered() {
		err = fault.Missing("the parameter query is missing", "add it, or a filter", query.name)
	}
	if err != nil {
		return app.Found{}, err
	}
	return r.app.Search(ctx, in)
}

func (r request) items(ctx context.Context) (l itemList, err error) {
	found, err := r.app.Items(ctx, app.Page{Source: r.text(source), Offset: r.number(offset), Limit: r.number(limit) + 1})
	l.Items, l.Paging = trim(r, found)
	return l, err
}

func (r request) item(ctx context.Context) (itemList, error) {
	it, err := r.app.Item(ctx, r.PathValue("id"))
	return itemList{Items: []app.Item{it}}, err
}
