package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// An Assumption is a belief, piece of knowledge or decision, in its holder's words.
type Assumption struct {
	Key, Value   string
	Kind         mind.Kind
	Confidence   float64
	Unexamined   bool
	Alternatives []string
	Here         bool // it is this project's
	Doubt        Suspicion
}

// A Suspicion says why an assumption may no longer hold. The zero value is no doubt.
type Suspicion struct {
	Kind  mind.AlertKind   // tripped, challenged or dependency
	IDs   []string         // one for each reason, the same until it is answered
	Files []watch.Tripwire // the file tripwires among the reasons
	Cause string           // of a dependency: the entry that moved, unless a model wrote it
}

// Sound reports whether nothing puts the assumption in doubt.
func (a Assumption) Sound() bool { return a.Doubt.Kind == "" }

// Examined is what a look at some entries found.
type Examined struct {
	Assumptions []Assumption // the most doubted first
	Mended      []string     // the IDs of file trips that do not hold now
}

// examine loads the chosen entries with what they rest on, tests their file
// tripwires in focus, and records what has changed if nobody else is writing.
func (g *Glance) examine(ctx context.Context, focus fileFocus, choose func(*store.Tx) ([]string, error)) (Examined, error) {
	x, err := read(ctx, g.app, func(tx *store.Tx) (*excerpt, error) {
		g.doubted = nil
		keys, err := choose(tx)
		if err != nil {
			return nil, err
		}
		return g.loadExcerpt(tx, keys)
	})
	if err != nil {
		return Examined{}, err
	}
	results := testInTime(ctx, x.entries, focus)
	found := Examined{Mended: results.mended(x.entries)}
	if moved := x.update(results, g.app.Now()); moved != nil {
		// If this fails, the next look or `check` finds the same and records it.
		_ = g.app.store.TryWrite(ctx, g.app.Now(), func(tx *store.Tx) error { return results.record(tx, moved, x.counters) })
	}
	s := mind.NewState(g.app.Now(), x.entries, slices.Concat(x.evidence, x.fileTrips), nil).At(g.app.Now(), x.sources)
	for _, key := range x.chosen {
		if e, _ := s.Entry(key); e.Kind.Confident() && !byModel(e) {
			found.Assumptions = append(found.Assumptions, Assumption{
				Key: e.Key, Value: e.Value, Kind: e.Kind, Confidence: e.Confidence, Unexamined: e.Held(),
				Alternatives: e.Alternatives, Here: g.here(e.Project, e.Content), Doubt: doubtOn(s, e),
			})
		}
	}
	order := []mind.AlertKind{mind.AlertTripped, mind.AlertChallenged, mind.AlertDependency, ""}
	slices.SortStableFunc(found.Assumptions, func(a, b Assumption) int {
		return cmp.Compare(slices.Index(order, a.Doubt.Kind), slices.Index(order, b.Doubt.Kind))
	})
	return found, nil
}

// An excerpt is as much of a Mind as it takes to say whether some entries are in doubt.
type excerpt struct {
	chosen    []string
	entries   []mind.Entry
	evidence  []mind.Evidence
	fileTrips []mind.Evidence
	sources   []mind.Source
	counters  store.Counters
}

func (g *Glance) loadExcerpt(tx *store.Tx, keys []string) (x *excerpt, err error) {
	x = &excerpt{chosen: keys, counters: tx.Counters()}
	seen := map[string]bool{}
	for queue := slices.Clone(keys); len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		e, err := tx.Entry(queue[0])
		if err != nil {
			return nil, err
		}
		if e == nil || e.Status == mind.Undone {
			continue
		}
		doubts, err := g.doubtsAbout(tx, *e)
		if err != nil {
			return nil, err
		}
		x.entries, x.evidence, queue = append(x.entries, *e), append(x.evidence, doubts...), append(queue, e.RestsOn...)
	}
	if len(keys) > 0 {
		x.fileTrips, err = tx.BareFileTrips()
	}
	var awaiting []*mind.Entry
	for i, e := range x.entries {
		if len(e.Expects) > 0 {
			awaiting = append(awaiting, &x.entries[i])
		}
	}
	if err != nil || awaiting == nil {
		return x, err
	}
	v, err := g.app.veil(tx)
	if err == nil {
		x.sources, err = g.app.sourcesRead(tx, v, awaiting)
	}
	return x, err
}

// doubtOn keeps none of an alert's wording, which may quote an item or a proposal.
func doubtOn(s mind.State, e mind.Entry) Suspicion {
	alert, _ := s.Alert(e)
	if !slices.Contains([]mind.AlertKind{mind.AlertTripped, mind.AlertChallenged, mind.AlertDependency}, alert.Kind) {
		return Suspicion{}
	}
	d := Suspicion{Kind: alert.Kind}
	source, _ := s.Entry(cmp.Or(alert.Cause, e.Key))
	if alert.Cause != "" && !byModel(source) {
		d.Cause = alert.Cause
	}
	for _, ev := range alert.Evidence {
		d.IDs = append(d.IDs, doubtID(source, ev.Rule))
	}
	if d.IDs == nil {
		d.IDs = []string{fmt.Sprint(source.Key, " moved ", source.Changed.Seq)}
	}
	for _, rule := range e.FileTripwires() {
		if slices.Contains(d.IDs, doubtID(e, rule.String())) {
			d.Files = append(d.Files, rule)
		}
	}
	return d
}

// doubtID is the same whether or not the trip has been recorded yet. A challenge has no rule.
func doubtID(e mind.Entry, rule string) string {
	return fmt.Sprintf("%q %d %d %d %s", e.Key, e.Born.Seq, e.Seen.Seq, e.Snoozed.Seq, rule)
}
