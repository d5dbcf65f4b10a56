package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/input/filewatch"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A FileCheck is the result of one file tripwire.
type FileCheck struct {
	Key     string        `json:"key"`
	Kind    tripwire.Name `json:"kind"`
	Rule    string        `json:"rule"`
	Tripped bool          `json:"tripped"`
	Quote   string        `json:"quote,omitempty"`
}

func (c FileCheck) standing() bool { return tripwire.Tripwire{Kind: c.Kind}.Of().Standing }

// A Checked is the result of all the file tripwires.
type Checked struct {
	Checks []FileCheck `json:"checks"`
	OK     bool        `json:"ok"` // false if a file lacks its text
}

// Check tests the file tripwires and records what has changed. Given a project,
// it leaves out the entries of other projects.
func (a *App) Check(ctx context.Context, project string) (Checked, error) {
	if err := a.caller.Needs(WatchFiles); err != nil {
		return Checked{}, err
	}
	var moved []string
	result, err := read(ctx, a, func(tx *store.Tx) (Checked, error) {
		result := Checked{Checks: []FileCheck{}, OK: true}
		entries, err := tx.EntriesOnFiles()
		if err != nil || len(entries) == 0 {
			return result, err
		}
		stored, err := tx.FileEvidence()
		for _, e := range entries {
			if project != "" && e.Project != "" && e.Project != project {
				continue
			}
			checks := testFiles(e)
			result.Checks = append(result.Checks, checks...)
			if fresh, mended := compareFileTrips(e, checks, stored); len(fresh)+len(mended) > 0 {
				moved = append(moved, e.Key)
			}
		}
		return result, err
	})
	result.OK = !slices.ContainsFunc(result.Checks, func(c FileCheck) bool { return c.Tripped && c.standing() })
	if err != nil || moved == nil {
		return result, err
	}
	return write(ctx, a, func(tx *store.Tx) (Checked, error) {
		for _, key := range moved {
			e, err := liveEntry(tx, key) // it may have been confirmed since
			if err == nil {
				err = recordFileTrips(tx, e, testFiles(e))
			}
			if err != nil {
				return result, err
			}
		}
		return result, nil
	})
}

func testFiles(e mind.Entry) []FileCheck {
	var checks []FileCheck
	for _, rule := range e.FileTripwires() {
		wrong := filewatch.Test(e, rule)
		checks = append(checks, FileCheck{Key: e.Key, Kind: rule.Kind, Rule: rule.String(), Tripped: wrong != "", Quote: wrong})
	}
	return checks
}

// compareFileTrips returns the trips that are not yet stored, and the stored ones
// that have ended. A trip's story is its rule for as long as it lasts.
func compareFileTrips(e mind.Entry, checks []FileCheck, stored []mind.Evidence) (fresh, mended []mind.Evidence) {
	mended = without(stored, func(ev mind.Evidence) bool { return ev.Key != e.Key || ev.Story != ev.Rule })
	for _, c := range checks {
		if !c.Tripped || !e.Watched() {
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
