package app

import (
	"context"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// Status is the Mind at a glance.
type Status struct {
	State    string         `json:"state"`
	Counts   map[string]int `json:"counts"` // items, and entries by kind, closed ones included
	Open     map[string]int `json:"open"`
	Alerts   int            `json:"alerts"`
	Alarms   int            `json:"alarms"`
	Drifting int            `json:"drifting"`
	Awaiting int            `json:"awaiting_judgement"`
	Waiting  int            `json:"jobs_waiting"` // jobs have no past, so these two are 0 in a view of it
	Parked   int            `json:"jobs_parked"`
	Broken   []mind.Outage  `json:"broken_sources"`
	Unread   []mind.Source  `json:"unread_sources,omitempty"` // paused, or late
}

// Status counts what the Mind holds and what needs attention.
func (a *App) Status(ctx context.Context) (Status, error) {
	return survey(ctx, a, func(tx *store.Tx, s mind.State) (status Status, err error) {
		status = Status{
			State: a.Path(), Counts: map[string]int{}, Open: map[string]int{},
			Alerts: len(s.SharedAlerts()), Alarms: len(s.Alarms()), Drifting: len(s.Drifting()), Broken: s.Outages(), Unread: s.Unread(),
		}
		for _, kind := range mind.Kinds {
			status.Counts[kind.Plural()], status.Open[kind.Plural()] = 0, 0
		}
		for _, e := range s.Shared {
			if status.Counts[e.Kind.Plural()]++; e.Status == mind.Open {
				status.Open[e.Kind.Plural()]++
			}
		}
		if status.Counts["items"], err = a.countItems(tx); err != nil {
			return status, err
		}
		if a.asOf.IsZero() && a.origin.Kind != mind.Agent { // what is queued depends on closed text
			if status.Waiting, status.Parked, err = tx.CountJobs(store.Round{}); err != nil {
				return status, err
			}
		}
		status.Awaiting, err = a.countAwaiting(tx, s)
		return status, err
	})
}

func (a *App) countItems(tx *store.Tx) (int, error) {
	if a.asOf.IsZero() {
		return tx.Counters().Items, nil
	}
	return tx.CountItemsRead(time.Time{}, a.asOf)
}

func (a *App) countAwaiting(tx *store.Tx, s mind.State) (int, error) {
	if !a.asOf.IsZero() {
		return len(awaitingIn(s)), nil
	}
	counts, err := a.awaitingByKey(tx)
	total := 0
	for key, n := range counts {
		if s.Has(key) {
			total += n
		}
	}
	return total, err
}

func (a *App) awaitingByKey(tx *store.Tx) (map[string]int, error) {
	sources, err := a.visibleSources(tx)
	if err != nil {
		return nil, err
	}
	if sources != nil {
		return tx.AwaitingByKeyFrom(sources)
	}
	present, err := a.present(tx)
	if err != nil {
		return nil, err
	}
	return present.awaiting(tx)
}

// awaitingIn picks the unanswered passages from a state of the past, which has all its evidence.
func awaitingIn(s mind.State) (passages []mind.Evidence) {
	for _, e := range s.Shared {
		passages = append(passages, without(s.Evidence(e.Key), func(ev mind.Evidence) bool {
			return !e.Watched() || !isPassage(ev) || e.Seen.Covers(ev)
		})...)
	}
	return passages
}

// Alerts returns the open alerts, the most pressing first.
func (a *App) Alerts(ctx context.Context) ([]mind.Alert, error) {
	return survey(ctx, a, func(_ *store.Tx, s mind.State) ([]mind.Alert, error) { return s.Alerts(), nil })
}

// Alarms returns the entries that are held with unexamined certainty.
func (a *App) Alarms(ctx context.Context) ([]Entry, error) {
	return survey(ctx, a, func(_ *store.Tx, s mind.State) ([]Entry, error) { return viewsIn(s, s.Alarms()), nil })
}

// Drift returns the entries that are due for review.
func (a *App) Drift(ctx context.Context) ([]Entry, error) {
	return survey(ctx, a, func(_ *store.Tx, s mind.State) ([]Entry, error) { return viewsIn(s, s.Drifting()), nil })
}

// A Filter selects entries. Its zero value selects all.
type Filter struct {
	Kind     mind.Kind
	Project  string
	OpenOnly bool
}

func (f Filter) selects(e *mind.Entry) bool {
	return (f.Kind == "" || e.Kind == f.Kind) && (f.Project == "" || e.Project == f.Project) && (!f.OpenOnly || e.Status == mind.Open)
}

// List returns entries, oldest first.
func (a *App) List(ctx context.Context, f Filter) ([]Entry, error) {
	return survey(ctx, a, func(_ *store.Tx, s mind.State) ([]Entry, error) {
		return viewsIn(s, s.Where(func(e mind.Entry) bool { return f.selects(&e) })), nil
	})
}

// Browse returns one page of entries, newest first, and how many the filter selects in all.
func (a *App) Browse(ctx context.Context, f Filter, offset, limit int) (entries []Entry, total int, err error) {
	entries, err = survey(ctx, a, func(_ *store.Tx, s mind.State) ([]Entry, error) {
		page := []Entry{}
		for _, e := range slices.Backward(s.Shared) {
			if f.selects(e) {
				if total++; total > offset && len(page) < limit {
					page = append(page, viewIn(s, *e))
				}
			}
		}
		return page, nil
	})
	return entries, total, err
}

// Vitals returns the vital signs.
func (a *App) Vitals(ctx context.Context) (mind.Vitals, error) {
	return survey(ctx, a, a.vitals)
}

func (a *App) vitals(tx *store.Tx, s mind.State) (v mind.Vitals, err error) {
	var history mind.History
	if history.Revisions, err = a.turnsBetween(tx, s.Now.Add(-mind.VitalsWindow), s.Now); err != nil {
		return v, err
	}
	hidden, err := a.veil(tx)
	if err != nil {
		return v, err
	}
	history.Revisions = without(history.Revisions, func(r mind.Revision) bool { return hidden.hides(r.Entry.Origin) })
	if hidden.showsAll() { // novelty comes from comparing all the items
		if err := noveltyHistory(tx, &history); err != nil {
			return v, err
		}
	}
	history.Items, err = a.countItems(tx)
	return s.Vitals(history), err
}

func (a *App) turnsBetween(tx *store.Tx, from, to time.Time) ([]mind.Revision, error) {
	if !a.asOf.IsZero() {
		return tx.RevisionsBetween(from, to)
	}
	present, err := a.present(tx)
	if err != nil {
		return nil, err
	}
	return present.turnsBetween(tx, from, to)
}
