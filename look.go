package mindful

import (
	"context"
	"fmt"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// A Result is an entry or an item that answers a query.
type Result struct {
	Kind       string // "item", or the kind of entry
	ID         string // an item's number, or an entry's key
	ExternalID string
	Quote      string
	Score      float64
}

// Recall searches entries and items, best first. Any text is a valid query.
func (m *Mind) Recall(ctx context.Context, query string, limit int) ([]Result, error) {
	results, err := m.app.Recall(ctx, query, limit)
	return each(results, func(r app.Result) Result {
		return Result{Kind: r.Kind, ID: fmt.Sprint(r.ID), ExternalID: r.ExternalID, Quote: r.Quote, Score: r.Score}
	}), err
}

// An Alert is a reason to look at an entry again.
type Alert struct {
	Key   string
	Kind  string // "tripped", "challenged", "dependency", "certainty" or "drift"
	Why   string
	Quote string
}

func alertOf(a mind.Alert) Alert {
	return Alert{Key: a.Key, Kind: string(a.Kind), Why: a.Why, Quote: a.Quote}
}

// An Explanation is an entry with all that bears on it.
type Explanation struct {
	Entry       Entry
	Alert       *Alert     // nil if none is open
	Evidence    []Evidence // the strongest first
	RestingOnIt []string   // keys
}

// Why explains an entry.
func (m *Mind) Why(ctx context.Context, key string) (Explanation, error) {
	why, err := m.app.Why(ctx, key)
	x := Explanation{Entry: entryOf(why.Entry), RestingOnIt: why.Resting, Evidence: each(why.Evidence, func(ev app.Evidence) Evidence { return evidenceOf(ev.Evidence) })}
	if why.OpenAlert != nil {
		x.Alert = new(alertOf(*why.OpenAlert))
	}
	return x, err
}

// A Brief says what has changed since the last brief on an earlier day.
type Brief struct {
	Text   string  // as the command prints it
	Alerts []Alert // all the open ones, the most pressing first
}

// Brief returns today's brief.
func (m *Mind) Brief(ctx context.Context) (Brief, error) {
	b, err := m.app.Brief(ctx, time.Time{})
	if err != nil {
		return Brief{}, err
	}
	alerts, err := m.app.Alerts(ctx)
	return Brief{Text: b.Text(display.Style{}), Alerts: each(alerts, alertOf)}, err
}

// Vitals returns the vital signs, under the names that the command's JSON gives them.
func (m *Mind) Vitals(ctx context.Context) (map[string]float64, error) {
	v, err := m.app.Vitals(ctx)
	return v.Signs, err
}

// Alarms returns the entries that are held at 0.9 or more and not yet examined.
func (m *Mind) Alarms(ctx context.Context) ([]Entry, error) {
	held, err := m.app.Alarms(ctx)
	return each(held, entryOf), err
}
