package app

import (
	"context"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/input/filewatch"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// fileTime is how long a Glance spends on reading watched files.
const fileTime = 300 * time.Millisecond

type keyedRule struct{ key, rule string }

// fileResults has what is wrong, or "", for each tripwire that was tested.
type fileResults struct {
	tested   map[keyedRule]string
	presumed []keyedRule // on a file that was edited, but too large to test in time
}

// A fileTest is one reading of the disk, which entries that watch the same thing share.
type fileTest struct{ dir, rule, digest string }

// testInTime tests the tripwires in focus side by side, so that a huge glob
// holds up no other, and leaves out those that are not done within fileTime.
func testInTime(ctx context.Context, entries []mind.Entry, focus fileFocus) fileResults {
	type outcome struct {
		test  fileTest
		wrong string
	}
	ctx, cancel := context.WithTimeout(ctx, fileTime)
	defer cancel()
	outcomes := make(chan outcome)
	waiting := map[fileTest][]keyedRule{}
	results := fileResults{tested: map[keyedRule]string{}}
	var edited []keyedRule
	for _, e := range without(entries, func(e mind.Entry) bool { return !e.Watched() }) {
		for _, rule := range focus.rules(e.Content) {
			test, id := fileTest{e.Dir, rule.String(), e.Files[rule.Arg]}, keyedRule{e.Key, rule.String()}
			if focus.edited && rule.Kind == watch.Changed {
				edited = append(edited, id)
			}
			if waiting[test] = append(waiting[test], id); len(waiting[test]) > 1 {
				continue
			}
			go func() {
				defer func() { _ = recover() }() // no caller can catch it, and the rule is then left untested
				select {
				case outcomes <- outcome{test, filewatch.Test(e, rule)}:
				case <-ctx.Done():
				}
			}()
		}
	}
	for left := len(waiting); left > 0 && ctx.Err() == nil; left-- {
		select {
		case done := <-outcomes:
			for _, id := range waiting[done.test] {
				results.tested[id] = done.wrong
			}
		case <-ctx.Done():
		}
	}
	results.presumed = without(edited, func(id keyedRule) bool { _, ok := results.tested[id]; return ok })
	return results
}

// checks returns a result for each of an entry's file tripwires. One that was not tested stands as it is stored.
func (r fileResults) checks(e mind.Entry, stored []mind.Evidence) (checks []FileCheck) {
	for _, rule := range e.FileTripwires() {
		c := FileCheck{Key: e.Key, Kind: rule.Kind, Rule: rule.String()}
		if wrong, ok := r.tested[keyedRule{e.Key, c.Rule}]; ok {
			c.Tripped, c.Quote = wrong != "", wrong
		} else {
			c.Tripped = slices.ContainsFunc(stored, func(ev mind.Evidence) bool { return ev.Key == e.Key && ev.Rule == c.Rule })
		}
		checks = append(checks, c)
	}
	return checks
}

func (r fileResults) mended(entries []mind.Entry) (ids []string) {
	for _, e := range entries {
		for _, rule := range e.FileTripwires() {
			if wrong, ok := r.tested[keyedRule{e.Key, rule.String()}]; ok && wrong == "" {
				ids = append(ids, doubtID(e, rule.String()))
			}
		}
	}
	return ids
}

// update brings the excerpt's file trips in line with the results, and returns
// the entries whose stored trips are out of date.
func (x *excerpt) update(r fileResults, now time.Time) (moved []mind.Entry) {
	add := func(id keyedRule) {
		if !slices.ContainsFunc(x.fileTrips, func(ev mind.Evidence) bool { return ev.Key == id.key && ev.Rule == id.rule }) {
			x.fileTrips = append(x.fileTrips, mind.Evidence{
				Seq: x.counters.Seq + 1, Key: id.key, Label: mind.Tripped, Rule: id.rule, Story: id.rule, FoundAt: now,
			})
		}
	}
	for _, e := range x.entries {
		if !e.Watched() || len(e.IfChanged)+len(e.IfLacks) == 0 {
			continue
		}
		fresh, mended := compareFileTrips(e, r.checks(e, x.fileTrips), x.fileTrips)
		if len(fresh)+len(mended) > 0 {
			moved = append(moved, e)
		}
		for _, ev := range mended {
			x.fileTrips = without(x.fileTrips, func(trip mind.Evidence) bool { return trip.Seq == ev.Seq })
		}
		for _, ev := range fresh {
			add(keyedRule{ev.Key, ev.Rule})
		}
	}
	for _, id := range r.presumed {
		add(id)
	}
	return moved
}

// record stores the results for entries that were read when the counters stood at then.
func (r fileResults) record(tx *store.Tx, entries []mind.Entry, then store.Counters) error {
	unchanged := tx.Counters() == then
	stored, err := tx.BareFileTrips()
	if err != nil {
		return err
	}
	for _, e := range entries {
		current := &e
		if !unchanged {
			current, err = tx.Entry(e.Key)
		}
		if err == nil && current != nil && current.Revision == e.Revision { // or it has been confirmed since
			if slices.ContainsFunc(stored, func(ev mind.Evidence) bool { return ev.Key == e.Key && e.Seen.Covers(ev) }) {
				err = recordFileTrips(tx, e, r.checks(e, stored)) // an answered trip is kept, so it must be read whole
			} else {
				err = replaceFileTrips(tx, e, r.checks(e, stored), stored)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
