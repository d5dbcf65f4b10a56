// Package backoff says how long to wait before trying again.
package backoff

import "time"

// A Policy waits First after one failure, Factor times as long after each further one, and never over Longest.
type Policy struct {
	First, Longest time.Duration
	Factor         int // 2 if zero
}

// Next returns the wait that follows another, which is zero before the first failure.
func (p Policy) Next(last time.Duration) time.Duration {
	return min(max(last*time.Duration(max(p.Factor, 2)), p.First), p.Longest)
}

// After returns the wait after some failures in a row.
func (p Policy) After(failures int) (wait time.Duration) {
	for ; failures > 0 && wait < p.Longest; failures-- {
		wait = p.Next(wait)
	}
	return wait
}
