package notify

import (
	"errors"
	"testing"
	"time"
)

func TestTheWaitAfterAFailureHasItsLimits(t *testing.T) {
	now := time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		failures    int
		asked, want time.Duration
	}{
		{6, 0, 32 * time.Minute}, {7, 0, time.Hour}, {99, 0, time.Hour},
		{0, 24*time.Hour - time.Second, 24*time.Hour - time.Second}, {0, 24*time.Hour + time.Second, 24 * time.Hour},
	} {
		var l Ledger
		l.Failures = c.failures
		if l.Failed(now, busy{error: errors.New("busy"), wait: c.asked}); l.RetryAt.Sub(now) != c.want {
			t.Errorf("%+v: got %v", c, l.RetryAt.Sub(now))
		}
	}
}
