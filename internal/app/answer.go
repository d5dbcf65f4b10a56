package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// InView says what the giver of an answer was looking at. With none, an answer covers what the open alert names.
type InView struct {
	IDs []string // from Alert.Covers or Evidence.ID
	All bool     // every open reason, which the caller then shows
}

// Seeing returns the view that has just these reasons in it.
func Seeing(ids ...string) *InView { return &InView{IDs: ids} }

// withReasons tells a change to an open entry what is open on it, and which of that was in view.
func (a *App) withReasons(tx *store.Tx, c mind.Change, e mind.Entry, view *InView) (mind.Change, error) {
	if a.caller.Can(WatchFiles) && watchesFiles(&e) { // or the change would confirm files whose trip nobody has seen
		if err := recordFileTrips(tx, e, testFiles(context.Background(), e)); err != nil {
			return c, err
		}
	}
	s, err := a.stateAround(tx, e, agentFilter{})
	if err != nil {
		return c, err
	}
	evidence, err := tx.EvidenceAfter(e.Key, e.Seen.Seq)
	if err == nil && view != nil {
		evidence, err = withOpenPairs(tx, e, evidence)
	}
	if err != nil {
		return c, err
	}
	c.Open = s.Reasons(e, evidence, c.Action)
	switch {
	case view == nil:
		s, err = a.visibleAround(tx, e, s)
		c.Shown = s.Named(e, c.Action)
	case view.All && a.caller.Origin.Kind == mind.Human:
		for _, r := range c.Open {
			c.Shown = append(c.Shown, r.ID)
		}
	default:
		c.Shown = view.IDs
	}
	return c, err
}

// visibleAround returns the state around an entry as the caller sees it. whole will do for anyone but an agent.
func (a *App) visibleAround(tx *store.Tx, e mind.Entry, whole mind.State) (mind.State, error) {
	v, err := a.agentFilter(tx)
	if err != nil || v.showsAll() {
		return whole, err
	}
	return a.stateAround(tx, e, v)
}

// withOpenPairs puts the judges' passages before the watch's, since they are shown in their place.
func withOpenPairs(tx *store.Tx, e mind.Entry, evidence []mind.Evidence) (all []mind.Evidence, err error) {
	verdicts, err := tx.Verdicts(e.Key, tx.Now, verdictsShown)
	for _, v := range verdicts {
		if v.Label != mind.Unrelated {
			all = append(all, v.Passage())
		}
	}
	return append(all, evidence...), err
}

// carryOver keeps open what a stored answer did not cover. It must come straight after the revision.
func carryOver(tx *store.Tx, before mind.Entry, applied mind.Applied) error {
	after := applied.Revision().Entry
	if err := tx.Carry(after.Key, applied.Carried); err != nil || after.Seen.Seq != applied.Revision().Seq {
		return err
	}
	var items []int64
	for _, r := range applied.Closed {
		if r.Evidence != nil && r.Evidence.Item != 0 {
			items = append(items, r.Evidence.Item)
		}
	}
	return tx.CarryPairs(after.Key, before.Seen.Seq, after.Seen.Seq, items)
}

// reopenRefound removes the trips that lost their rule and that a new rule finds too, so that they are
// stored afresh. It returns what stays closed, and the scan that it made.
func reopenRefound(tx *store.Tx, applied mind.Applied, early *scan) (closed []mind.Reason, s *scan, err error) {
	if len(applied.Ruleless) == 0 {
		return applied.Closed, early, nil
	}
	if s, err = scanItems(tx, applied.Revision().Entry.Query(), early); err != nil {
		return nil, nil, err
	}
	trips := map[string][]mind.Evidence{}
	for _, ev := range without(s.found, func(ev mind.Evidence) bool { return ev.Label != mind.Tripped }) {
		trips[ev.Sentence()] = append(trips[ev.Sentence()], ev)
	}
	reopened := map[string]bool{}
	for _, r := range applied.Ruleless {
		if slices.ContainsFunc(trips[r.Evidence.Sentence()], func(ev mind.Evidence) bool { return ev.Repeats(*r.Evidence) }) {
			reopened[r.ID], err = true, cmp.Or(err, tx.RemoveEvidence(*r.Evidence))
		}
	}
	return without(applied.Closed, func(r mind.Reason) bool { return reopened[r.ID] }), s, err
}

// reportAnswer says what a change has closed, and what is still open.
func (a *App) reportAnswer(tx *store.Tx, changed *Changed, applied mind.Applied) error {
	e := applied.Revision().Entry
	v, err := a.agentFilter(tx)
	if err != nil {
		return err
	}
	s, err := a.stateAround(tx, e, v)
	if err != nil {
		return err
	}
	stillOpen := map[string]bool{} // as a file's trip is, while the file lacks its text
	if alert, ok := s.Alert(e); ok {
		changed.OpenAlert, changed.Alert = &alert, alert.Kind
		for _, id := range alert.Covers {
			stillOpen[id] = true
		}
	}
	changed.Answered = without(applied.Closed, func(r mind.Reason) bool {
		return stillOpen[r.ID] || r.Evidence != nil && v.conceals(*r.Evidence)
	})
	if changed.Action == mind.Keep || changed.Action == mind.Dismiss {
		changed.Against, err = a.bestAgainst(tx, s, e.Key)
	}
	return err
}
