package store

import (
	"strings"
	"testing"
)

func TestTodaysEventsAreFoundByTheirIndex(t *testing.T) {
	steps := unbounded(plan(t, fileStore(t), func(tx *Tx) error { return errOf(tx.EventsAround(now, now, now)) }))
	if len(steps) != 1 || !strings.Contains(steps[0], "items_by_event (mind_id=? AND event_until>?") {
		t.Errorf("%q", steps)
	}
}
