package backoff

import (
	"testing"
	"time"
)

func TestAWaitGrowsUpToItsLimit(t *testing.T) {
	p := Policy{First: time.Second, Longest: 30 * time.Second, Factor: 4}
	for failures, want := range map[int]time.Duration{0: 0, 1: time.Second, 3: 16 * time.Second, 4: 30 * time.Second, 1 << 40: 30 * time.Second} {
		if got := p.After(failures); got != want {
			t.Errorf("after %d failures: %v, want %v", failures, got, want)
		}
	}
}
