package app

import (
	"context"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// An Outlook is what an agent at work in one folder should know of the Mind.
type Outlook struct {
	Doubts   []Doubt // the most pressing first
	Waiting  int     // alerts that the mode holds back
	Project  []Entry // this project's claims and decisions, newest first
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
	project, _ := ProjectOf(folder) // outside a repository nothing is the project's
	here := func(e mind.Entry) bool {
		return (project != "" && e.Project == project) || (e.Project == "" && len(e.FileTripwires()) > 0 && folderHolds(folder, e.Dir))
	}
	return indexSearch(ctx, a, func(tx *store.Tx, s mind.State) (o Outlook, err error) {
		for _, alert := range s.Alerts() {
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
				o.Project = append(o.Project, viewIn(s, *e))
			case lets.Curiosities && (e.Kind == mind.Curiosity || e.Kind == mind.Idea):
				o.Threads = append(o.Threads, viewIn(s, *e))
			}
		}
		for _, source := range s.Sources {
			if !source.Closed && (!source.BrokenSince.IsZero() || source.Neglected(s.Now)) {
				o.Unread = append(o.Unread, source.Name)
			}
		}
		o.Awaiting, err = a.countAwaiting(tx, s)
		return o, err
	})
}
