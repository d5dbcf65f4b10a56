package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/input/filewatch"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// Check follows the shared entries' files, tests every file tripwire in its own folder, and records what has changed.
func (a *App) Check(ctx context.Context) error {
	if err := a.caller.Needs(WatchFiles); err != nil {
		return err
	}
	entries, err := read(ctx, a, (*store.Tx).EntriesOnFiles)
	if err != nil || len(entries) == 0 {
		return err
	}
	followed, moved := map[string]bool{}, false
	for _, e := range entries {
		if e.Shared != nil && !followed[e.Dir] {
			done, err := a.follow(ctx, e.Dir)
			if followed[e.Dir], moved = true, moved || done.Changed > 0; err != nil {
				return err
			}
		}
	}
	if moved {
		if entries, err = read(ctx, a, (*store.Tx).EntriesOnFiles); err != nil {
			return err
		}
	}
	return a.recordChecks(ctx, entries, testFiles(ctx, entries...))
}

func testFiles(ctx context.Context, entries ...mind.Entry) (checks []FileCheck) {
	var probes []filewatch.Probe
	for _, e := range entries {
		for _, rule := range e.FileTripwires() {
			probes = append(probes, filewatch.ProbeOf(e, rule))
			checks = append(checks, FileCheck{Key: e.Key, Value: e.Value, Kind: rule.Kind, Rule: rule.String()})
		}
	}
	for i, r := range filewatch.Test(ctx, probes, filewatch.Options{}) {
		c := &checks[i]
		c.probe, c.Untested, c.File, c.Line, c.Commit = probes[i], r.Untested != nil, r.File, r.Line, r.Commit
		if c.Tripped = r.Wrong != "" || c.Untested; c.Tripped {
			c.Quote = r.Quote()
		}
	}
	return checks
}

// recordChecks stores the trips of those entries that nobody has changed since they were tested.
func (a *App) recordChecks(ctx context.Context, entries []mind.Entry, checks []FileCheck) error {
	stored, err := read(ctx, a, (*store.Tx).FileEvidence)
	moved := without(entries, func(e mind.Entry) bool {
		fresh, mended := compareFileTrips(e, checks, stored)
		return len(fresh)+len(mended)+len(outdatedFileTrips(e, checks, stored)) == 0
	})
	if err = cmp.Or(err, ctx.Err()); err != nil || len(moved) == 0 {
		return err
	}
	_, err = write(ctx, a, func(tx *store.Tx) (any, error) {
		for _, e := range moved {
			current, err := tx.Entry(e.Key)
			if err == nil && current != nil && current.Revision == e.Revision {
				err = recordFileTrips(tx, e, checks)
			}
			if err != nil {
				return nil, err
			}
		}
		return nil, nil
	})
	return err
}

// outdatedFileTrips returns the open trips whose files have moved on, each with what they have now.
func outdatedFileTrips(e mind.Entry, checks []FileCheck, stored []mind.Evidence) (outdated []mind.Evidence) {
	for _, ev := range without(stored, func(ev mind.Evidence) bool { return ev.Key != e.Key || ev.Story != ev.Rule || e.Seen.Covers(ev) }) {
		if i := slices.IndexFunc(checks, func(c FileCheck) bool { return c.Key == e.Key && c.Rule == ev.Rule }); i >= 0 && checks[i].Tripped && checks[i].Quote != ev.Quote {
			ev.Quote = checks[i].Quote
			outdated = append(outdated, ev)
		}
	}
	return outdated
}

// compareFileTrips returns the trips that are not yet stored, and the stored ones
// that have ended. A trip's story is its rule for as long as it lasts.
func compareFileTrips(e mind.Entry, checks []FileCheck, stored []mind.Evidence) (fresh, mended []mind.Evidence) {
	mended = without(stored, func(ev mind.Evidence) bool { return ev.Key != e.Key || ev.Story != ev.Rule })
	for _, c := range checks {
		if c.Key != e.Key || !c.Tripped || !e.Watched() {
			continue
		}
		// No answer puts the text back, so that trip is found anew for as long as `check` fails.
		anew := func(ev mind.Evidence) bool {
			return c.standing() && c.Quote != "" && (e.Seen.Covers(ev) || e.Snoozed.Covers(ev))
		}
		if i := slices.IndexFunc(mended, func(ev mind.Evidence) bool { return ev.Rule == c.Rule && !anew(ev) }); i >= 0 {
			mended = slices.Delete(mended, i, i+1)
		} else {
			fresh = append(fresh, mind.Evidence{Key: e.Key, Label: mind.Tripped, Rule: c.Rule, Story: c.Rule, Quote: c.Quote, Score: 1})
		}
	}
	return fresh, mended
}

func recordFileTrips(tx *store.Tx, e mind.Entry, checks []FileCheck) error {
	stored, err := tx.FileEvidence()
	for _, ev := range outdatedFileTrips(e, checks, stored) {
		if ev.Quote != "" { // a hook may not have had time to test it
			err = cmp.Or(err, tx.RestateEvidence(ev))
		}
	}
	if err != nil {
		return err
	}
	return replaceFileTrips(tx, e, checks, stored)
}

func replaceFileTrips(tx *store.Tx, e mind.Entry, checks []FileCheck, stored []mind.Evidence) (err error) {
	fresh, mended := compareFileTrips(e, checks, stored)
	for _, ev := range mended {
		if e.Seen.Covers(ev) {
			// It stays as history, under a story that a new trip will not collide with.
			ev.Story = fmt.Sprint(ev.Rule, " ", ev.Seq)
			err = tx.RestateEvidence(ev)
		} else {
			err = tx.RemoveEvidence(ev)
		}
		if err != nil {
			return err
		}
	}
	_, err = record(tx, e.Key, fresh)
	return err
}
