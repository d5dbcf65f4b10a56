package daemon

import (
	"testing"
	"time"
)

func TestAFailedWatchWaitsFromASecondToFiveMinutes(t *testing.T) {
	for last, want := range map[time.Duration]time.Duration{0: 1, 128: 256, 256: 300, 300: 300} {
		if got := retries.Next(last * time.Second); got != want*time.Second {
			t.Errorf("after %d s comes %v", last, got)
		}
	}
}
