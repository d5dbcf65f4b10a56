package app

import (
	"context"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/input/repository"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// An Outlook is what an agent at work in one folder should know of the Mind.
type Outlook struct {
	Doubts   []Doubt // the most pressing first
	Waiting  int     // alerts that the mode holds back
	Project  []Entry // this project's claims and decisions, the weightiest first
	Threads  []Entry // curiosities and ideas, newest first
	Open     int
	Awaiting int
	Unread   []string // sources that are broken, paused or long unread
}

// A Doubt is an entry with its open alert.
type Doubt struct {
	Entry Entry
	Alert mind.Alert
}

// Outlook reads the Mind, letting through the alerts that a working mode allows.
func (a *App) Outlook(ctx context.Context, folder string, lets rhythm.Alerts) (Outlook, error) {
	folder = a.reachable(folder)
	checkout := repository.CheckoutOf(folder) // outside a repository nothing is the project's
	here := func(e mind.Entry) bool {
		return checkout.Is(e.Project) || (e.Project == "" && len(e.FileTripwires()) > 0 && folderHolds(folder, checkout.Own(e.Dir)))
	}
	return indexSearch(ctx, a, func(tx *store.Tx, s mind.State) (o Outlook, err error) {
		alerts := s.Alerts()
		broken := brokenIn(ctx, checkout, s)
		for _, alert := range slices.Concat(broken, without(alerts, func(alert mind.Alert) bool {
			return slices.ContainsFunc(broken, func(b mind.Alert) bool { return b.Key == alert.Key })
		})) {
			e, _ := s.Entry(alert.Key)
			tripped := len(alert.Evidence) > 0 && alert.Evidence[0].Label == mind.Tripped // itself, or what it rests on
			if lets.All || (lets.Tripped && tripped && here(e)) {
				o.Doubts = append(o.Doubts, Doubt{viewIn(s, e), alert})
			} else {
				o.Waiting++
			}
		}
		for _, e := range slices.Backward(s.Shared) {
			if e.Status != mind.Open {
				continue
			}
			switch o.Open++; {
			case e.Kind.Claims() && here(*e) && lets != (rhythm.Alerts{}):
				if o.Project = append(o.Project, viewIn(s, *e)); slices.ContainsFunc(broken, func(b mind.Alert) bool { return b.Key == e.Key }) {
					o.Project[len(o.Project)-1].Alert = mind.AlertTripped
				}
			case lets.Curiosities && (e.Kind == mind.Curiosity || e.Kind == mind.Idea):
				o.Threads = append(o.Threads, viewIn(s, *e))
			}
		}
		weights := map[string]int{}
		for _, e := range o.Project {
			weights[e.Key] = mind.Weight(e.Kind, e.Stakes, len(s.NearestDependents(e.Key, mind.RestingShown)), e.ReadsFiles())
		}
		slices.SortStableFunc(o.Project, func(x, y Entry) int { return weights[y.Key] - weights[x.Key] })
		for _, source := range s.Sources {
			if !source.Closed && (!source.BrokenSince.IsZero() || source.Neglected(s.Now)) {
				o.Unread = append(o.Unread, source.Name)
			}
		}
		o.Awaiting, err = a.countAwaiting(tx, s)
		return o, err
	})
}

// brokenIn tests the rules that were made in another checkout of the same repository. The Mind keeps only their trips there.
func brokenIn(ctx context.Context, here repository.Checkout, s mind.State) (alerts []mind.Alert) {
	elsewhere := s.Where(func(e mind.Entry) bool { return e.Watched() && e.ReadsFiles() && here.Own(e.Dir) != e.Dir })
	for i, e := range elsewhere {
		elsewhere[i].Dir = here.Own(e.Dir)
	}
	for _, c := range testFiles(ctx, elsewhere...) {
		if wrong, _, _ := strings.Cut(c.Quote, "\n"); c.Tripped && !slices.ContainsFunc(alerts, func(a mind.Alert) bool { return a.Key == c.Key }) {
			alerts = append(alerts, mind.Alert{
				Key: c.Key, Kind: mind.AlertTripped, Why: c.Rule, Resting: keysOf(s.NearestDependents(c.Key, mind.RestingShown)),
				Evidence: []mind.Evidence{{Key: c.Key, Label: mind.Tripped, Rule: c.Rule, Quote: wrong, FoundAt: s.Now}},
			})
		}
	}
	return alerts
}
