package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/input/filewatch"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// fileTime is how long a HookView spends on reading watched files.
const fileTime = 300 * time.Millisecond

type keyedRule struct{ key, rule string }

// fileResults has a result for each tripwire that was tested.
type fileResults struct {
	tested   map[keyedRule]filewatch.Result
	presumed []keyedRule  // on a file that was edited, but too large to test in time
	moved    []mind.Entry // those whose stored trips are out of date
}

// test tests the tripwires in focus, and leaves out those that are not done within fileTime.
func (x *excerpt) test(ctx context.Context, focus fileFocus) fileResults {
	var probes []filewatch.Probe
	var ids []keyedRule
	for _, e := range x.entries {
		if !e.Watched() || x.stored && e.Shared != nil { // the repository's own file is tested instead
			continue
		}
		for _, rule := range focus.rules(e.Content) {
			p, id := filewatch.ProbeOf(e, rule), keyedRule{e.Key, rule.String()}
			p.Failing = x.hasTrip(id) || focus.heard != nil && focus.heard(doubtID(e, id.rule))
			probes, ids = append(probes, p), append(ids, id)
		}
	}
	results := fileResults{tested: map[keyedRule]filewatch.Result{}}
	if probes == nil {
		return results
	}
	for i, r := range filewatch.Test(ctx, probes, filewatch.Options{Within: fileTime, Edited: focus.edited}) {
		if r.Untested == nil {
			results.tested[ids[i]] = r
		} else if rule := probes[i].Rule; focus.edited != "" && !rule.Of().Standing && rule.Text() == "" {
			results.presumed = append(results.presumed, ids[i])
		}
	}
	for _, e := range x.entries {
		if fresh, mended := compareFileTrips(e, results.checks(e, x.fileTrips), x.fileTrips); e.Watched() && len(fresh)+len(mended) > 0 {
			results.moved = append(results.moved, e)
		}
	}
	return results
}

func (x *excerpt) hasTrip(id keyedRule) bool {
	return slices.ContainsFunc(x.fileTrips, func(ev mind.Evidence) bool { return ev.Key == id.key && ev.Rule == id.rule })
}

func (r fileResults) at(id keyedRule) string {
	if found := r.tested[id]; found.Line > 0 {
		return fmt.Sprint(found.File, ":", found.Line)
	}
	return r.tested[id].File
}

// checks returns a result for each of an entry's file tripwires. One that was not tested stands as it is stored.
func (r fileResults) checks(e mind.Entry, stored []mind.Evidence) (checks []FileCheck) {
	for _, rule := range e.FileTripwires() {
		c := FileCheck{Key: e.Key, Kind: rule.Kind, Rule: rule.String()}
		if found, ok := r.tested[keyedRule{e.Key, c.Rule}]; ok {
			c.Tripped, c.Quote = found.Wrong != "", found.Quote()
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
			if found, ok := r.tested[keyedRule{e.Key, rule.String()}]; ok && found.Wrong == "" {
				ids = append(ids, doubtID(e, rule.String()))
			}
		}
	}
	return ids
}

// tripsNow brings the excerpt's file trips in line with the results.
func (x *excerpt) tripsNow(r fileResults, now time.Time) []mind.Evidence {
	add := func(id keyedRule) {
		if !x.hasTrip(id) {
			x.fileTrips = append(x.fileTrips, mind.Evidence{Seq: x.counters.Seq + 1, Key: id.key, Label: mind.Tripped, Rule: id.rule, Story: id.rule, FoundAt: now})
		}
	}
	for _, e := range r.moved {
		fresh, mended := compareFileTrips(e, r.checks(e, x.fileTrips), x.fileTrips)
		for _, ev := range mended {
			x.fileTrips = without(x.fileTrips, func(trip mind.Evidence) bool { return trip.Seq == ev.Seq && trip.Key == ev.Key && trip.Rule == ev.Rule })
		}
		for _, ev := range fresh {
			add(keyedRule{ev.Key, ev.Rule})
		}
	}
	for _, id := range r.presumed {
		add(id)
	}
	return x.fileTrips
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
