package page

import (
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

func TestEveryChangeOfMindHasRoomInTheChart(t *testing.T) {
	now := time.Date(2026, 12, 21, 9, 0, 0, 0, time.UTC)
	for name, daysAgo := range map[string][]int{
		"spread out": {30, 10, 2}, "all at once": {0, 0, 0}, "just now": {400, 0, 0}, "clock set back": {5, 9, -3},
	} {
		var changes []app.Revision
		for i, confidence := range []float64{0.5, 1, 0} {
			changes = append(changes, app.Revision{Time: now.AddDate(0, 0, -daysAgo[i]), Confidence: &confidence})
		}
		steps := stepsOf(changes, now, now)
		for _, s := range steps {
			if s.X < plotLeft || s.EndX > plotRight || s.EndX-s.X < leastStep {
				t.Errorf("%s: a step runs from %g to %g", name, s.X, s.EndX)
			}
		}
		if rise, fall := steps[1], steps[2]; rise.Move != "rise" || rise.Y != plotTop || fall.Move != "fall" || fall.Y != plotBottom {
			t.Errorf("%s: %+v", name, steps)
		}
	}
}
