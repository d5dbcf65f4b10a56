package jobs

import (
	"testing"
	"time"
)

func TestAPauseGrowsToHalfAnHour(t *testing.T) {
	for last, want := range map[time.Duration]time.Duration{14: 28, 16: 30} {
		if got := pauses.Next(last * time.Minute); got != want*time.Minute {
			t.Errorf("after %d minutes comes %v", last, got)
		}
	}
}
