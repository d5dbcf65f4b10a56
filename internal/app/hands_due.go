package app

import (
	"cmp"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/hands"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// A handCall is one reason to start a Hand. Its id lasts as long as the reason does.
type handCall struct {
	cause hands.Cause
	id    string
}

var causeOrder = []hands.Cause{hands.Tripped, hands.Certainty, hands.Question, hands.Opportunity, hands.Anomaly}

// callsFor returns an entry's reasons for a Hand, in causeOrder.
func callsFor(s mind.State, e mind.Entry) (calls []handCall) {
	if e.Status != mind.Open {
		return nil
	}
	add := func(cause hands.Cause, occasion ...any) {
		calls = append(calls, handCall{cause, digestOf(cause, e.Key, e.Born.At.UnixMicro(), e.Value, occasion)})
	}
	high := func() bool { return len(s.Stakes(e).High) > 0 }
	if e.Kind == mind.Decision {
		if alert, _ := s.Alert(e); alert.Kind == mind.AlertTripped && high() {
			add(hands.Tripped, e.Seen.Seq) // once for each time that the alert opens
		}
	}
	switch {
	case e.Held():
		add(hands.Certainty, e.Confidence, e.Alternatives, e.Changed.Seq, e.Seen.Seq)
	case e.Kind == mind.Question && e.RoutedTo == mind.ToHands:
		add(hands.Question)
	case e.Kind == mind.Opportunity && high():
		add(hands.Opportunity)
	case e.ActiveAt(s.Now):
		add(hands.Anomaly)
	}
	return calls
}

// startDueHands starts, within the budget, a Hand for each thing that calls for one.
func (a *App) startDueHands(tx *store.Tx) (started int, err error) {
	settings, err := tx.Settings()
	if err != nil {
		return 0, err
	}
	earlier, err := allHands(tx)
	if err != nil {
		return 0, err
	}
	left := config.Values(settings).Int(config.HandsDailyRuns)
	for _, r := range earlier {
		if !r.Requested && r.Started.In(tx.Now.Location()).Format(time.DateOnly) == tx.Now.Format(time.DateOnly) {
			left--
		}
	}
	if left <= 0 {
		return 0, nil
	}
	s, err := a.state(tx)
	if err != nil {
		return 0, err
	}
	due := dueHands(s, earlier, config.Values(settings).Int(config.HandsDepth))
	for _, r := range due[:min(left, len(due))] {
		if err := r.start(tx, ""); err != nil {
			return started, err
		}
		started++
	}
	return started, nil
}

// dueHands returns a run for each entry with a cause that has had none, highest stakes first.
func dueHands(s mind.State, earlier []handRecord, deepest int) (due []handRecord) {
	covered, busy, byOrigin := map[string]bool{}, map[string]bool{}, map[mind.Origin]handRecord{}
	for _, r := range earlier {
		for _, id := range r.Covers {
			covered[id] = true
		}
		busy[r.Key], byOrigin[r.origin()] = busy[r.Key] || r.State == HandWaiting, r
	}
	stakes := map[string]int{}
	for _, e := range s.Entries {
		calls := without(callsFor(s, e), func(c handCall) bool { return covered[c.id] })
		parent := byOrigin[e.Origin]
		if len(calls) == 0 || busy[e.Key] || parent.Depth >= max(deepest, 1) {
			continue
		}
		r := handRecord{Hand: Hand{HandName: HandName{Cause: calls[0].cause}, Key: e.Key, Parent: parent.ID, Depth: parent.Depth + 1}}
		for _, call := range calls {
			r.Covers = append(r.Covers, call.id)
		}
		due, stakes[e.Key] = append(due, r), len(s.Stakes(e).High)
	}
	slices.SortStableFunc(due, func(a, b handRecord) int {
		return cmp.Or(stakes[b.Key]-stakes[a.Key], slices.Index(causeOrder, a.Cause)-slices.Index(causeOrder, b.Cause), a.Depth-b.Depth)
	})
	return due
}
