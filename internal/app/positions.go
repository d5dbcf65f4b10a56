package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/input/repository"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const (
	// fewestIndexed is how many new items are worth adding to the position index. Fewer are quick to read.
	fewestIndexed = 64
	// bytesReread bounds the stored text that one write reads again for the position index, and so its wait.
	bytesReread = 1 << 20
	// mostIndexed bounds a run, and so what forgetting one item takes from the position index.
	mostIndexed = 4096
)

// layouts are those of the items that one transaction has added, by id.
type layouts map[int64]watch.Layout

// indexPositions adds the latest items to the position index, and some of any older ones
// that it lacks, as it does after `forget` or an upgrade.
func (fresh layouts) indexPositions(tx *store.Tx) error {
	last := tx.Counters().LastItem
	if last < fewestIndexed {
		return nil
	}
	gaps, err := tx.UnindexedRuns()
	if err != nil || len(gaps) == 0 {
		return err
	}
	if tail := &gaps[len(gaps)-1]; tail.Last == last {
		added := int64(len(fresh))
		switch {
		case tail.Len() < fewestIndexed:
			gaps = gaps[:len(gaps)-1]
		case added >= fewestIndexed && tail.Len()-added >= fewestIndexed:
			tail.Last -= added
			if _, err := fresh.indexRun(tx, store.Run{First: tail.Last + 1, Last: last}); err != nil {
				return err
			}
		case len(gaps) > 1:
			if _, err := fresh.indexRun(tx, *tail); err != nil {
				return err
			}
		}
	}
	if len(gaps) > 0 {
		_, err = fresh.indexRun(tx, gaps[0])
	}
	return err
}

// indexAll leaves nothing out, however long it takes.
func (fresh layouts) indexAll(tx *store.Tx) error {
	if tx.Counters().LastItem < fewestIndexed {
		return nil
	}
	gaps, err := tx.UnindexedRuns()
	for _, gap := range gaps {
		if err == nil {
			err = fresh.indexWhole(tx, gap)
		}
	}
	return err
}

// indexWhole adds all of a run that the position index lacks.
func (fresh layouts) indexWhole(tx *store.Tx, run store.Run) (err error) {
	for err == nil && run.Len() > 0 {
		run.First, err = fresh.indexRun(tx, run)
	}
	return err
}

// indexRun adds the start of a run, and returns the first id that it left out.
func (fresh layouts) indexRun(tx *store.Tx, run store.Run) (next int64, err error) {
	var c watch.PositionIndex
	last := min(run.Last, run.First+mostIndexed-1)
	next = run.First
	for reread := 0; next <= last && reread < bytesReread; next++ {
		layout, known := fresh[next]
		if !known {
			it, err := tx.Item(next)
			if err != nil {
				return 0, err
			}
			if it != nil {
				layout, reread = watch.Read(*it).Layout(), reread+textSize(it)
			}
		}
		c.Add(next, layout)
	}
	return next, tx.IndexPositions(store.Run{First: run.First, Last: next - 1}, c.Pages())
}

// Status is the Mind at a hook view.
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
	return indexSearch(ctx, a, func(tx *store.Tx, s mind.State) (status Status, err error) {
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
		if a.asOf.IsZero() && a.caller.Origin.Kind != mind.Agent { // what is queued depends on closed text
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
	return indexSearch(ctx, a, func(_ *store.Tx, s mind.State) ([]mind.Alert, error) { return s.Alerts(), nil })
}

// Alarms returns the entries that are held with unexamined certainty.
func (a *App) Alarms(ctx context.Context) ([]Entry, error) {
	return indexSearch(ctx, a, func(_ *store.Tx, s mind.State) ([]Entry, error) { return viewsIn(s, s.Alarms()), nil })
}

// Drift returns the entries that are due for review.
func (a *App) Drift(ctx context.Context) ([]Entry, error) {
	return indexSearch(ctx, a, func(_ *store.Tx, s mind.State) ([]Entry, error) { return viewsIn(s, s.Drifting()), nil })
}

// A Filter selects entries. Its zero value selects all.
type Filter struct {
	Kind     mind.Kind
	Project  string
	OpenOnly bool
	Words    string // each is in its key, wording or rules
	Order    string // for Browse: "oldest", "surest", "least-sure" or "alphabetical"; any other is the newest first
}

// selector looks up the project's repository once, since that reads the disk.
func (f Filter) selector() func(*mind.Entry) bool {
	project, words := repository.CheckoutOf(f.Project), strings.Fields(validate.Fold(f.Words))
	return func(e *mind.Entry) bool {
		return (f.Kind == "" || e.Kind == f.Kind) && (f.Project == "" || project.Is(e.Project)) && (!f.OpenOnly || e.Status == mind.Open) && hasWords(e, words)
	}
}

func hasWords(e *mind.Entry, words []string) bool {
	if len(words) == 0 {
		return true
	}
	said := validate.Fold(strings.Join(searchable(e), " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(said, word) })
}

var orders = map[string]func(x, y *mind.Entry) int{
	"oldest":       func(x, y *mind.Entry) int { return cmp.Compare(x.Born.Seq, y.Born.Seq) },
	"surest":       func(x, y *mind.Entry) int { return cmp.Compare(y.Confidence, x.Confidence) },
	"least-sure":   func(x, y *mind.Entry) int { return cmp.Compare(x.Confidence, y.Confidence) },
	"alphabetical": func(x, y *mind.Entry) int { return cmp.Compare(strings.ToLower(x.Value), strings.ToLower(y.Value)) },
}

// List returns entries, oldest first.
func (a *App) List(ctx context.Context, f Filter) ([]Entry, error) {
	return indexSearch(ctx, a, func(_ *store.Tx, s mind.State) ([]Entry, error) {
		selects := f.selector()
		return viewsIn(s, s.Where(func(e mind.Entry) bool { return selects(&e) })), nil
	})
}

// Browse returns one page of entries, and how many the filter selects in all.
func (a *App) Browse(ctx context.Context, f Filter, offset, limit int) (entries []Entry, total int, err error) {
	entries, err = indexSearch(ctx, a, func(_ *store.Tx, s mind.State) ([]Entry, error) {
		var chosen []*mind.Entry
		selects := f.selector()
		for _, e := range slices.Backward(s.Shared) {
			if selects(e) {
				chosen = append(chosen, e)
			}
		}
		if order := orders[f.Order]; order != nil && limit > 0 {
			slices.SortStableFunc(chosen, order)
		}
		page := []Entry{}
		for _, e := range firstOf(chosen[min(offset, len(chosen)):], limit) {
			page = append(page, viewIn(s, *e))
		}
		total = len(chosen)
		return page, nil
	})
	return entries, total, err
}

// Vitals returns the vital signs.
func (a *App) Vitals(ctx context.Context) (mind.Vitals, error) {
	return indexSearch(ctx, a, a.vitals)
}

func (a *App) vitals(tx *store.Tx, s mind.State) (v mind.Vitals, err error) {
	var history mind.History
	if history.Revisions, err = a.turnsBetween(tx, s.Now.Add(-mind.VitalsWindow), s.Now); err != nil {
		return v, err
	}
	hidden, err := a.agentFilter(tx)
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
	v = s.Vitals(history)
	v.Calibration.Holders = s.CalibrationByHolder(a.caller.Names)
	return v, err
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
