package notify

import (
	"errors"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/backoff"
)

const (
	// Lease is how long a claim keeps other processes from sending. It outlasts any one attempt.
	Lease = 2 * time.Minute

	// Alerts that trickle in, as during a first sync, gather once a burst is spent.
	burst = 5
	pace  = 5 * time.Minute

	firstRetry  = 30 * time.Second
	lastRetry   = time.Hour
	longestWait = 24 * time.Hour

	// A closed alert is remembered for a while, so that one that flickers is told once.
	remembered = 24 * time.Hour
)

// A Ledger is what a channel has been told, and how sending to it has gone.
type Ledger struct {
	Told      map[string]time.Time `json:"told,omitempty"` // by an alert's id, when it closed; zero while it is open
	Briefed   time.Time            `json:"briefed,omitzero"`
	Claimed   time.Time            `json:"claimed,omitzero"`
	PaidUntil time.Time            `json:"paid_until,omitzero"` // when the whole burst is free again
	Health
}

// Health is how sending to a channel has gone.
type Health struct {
	LastSent time.Time `json:"last_sent,omitzero"`
	Failures int       `json:"failures"` // in a row
	Cause    string    `json:"cause,omitempty"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
}

// Free reports whether nobody is sending and no failure is being waited out.
// A wait that is too long to be true comes of a clock that was set back.
func (l *Ledger) Free(now time.Time) bool {
	wait := l.RetryAt.Sub(now)
	return now.Sub(l.Claimed).Abs() >= Lease && (wait <= 0 || wait > longestWait)
}

// Spent reports whether so many alerts went lately that the next should gather.
func (l *Ledger) Spent(now time.Time) bool {
	owed := l.PaidUntil.Sub(now)
	return owed > (burst-1)*pace && owed <= burst*pace
}

// Knows reports whether an alert has been told.
func (l *Ledger) Knows(id string) bool {
	_, told := l.Told[id]
	return told
}

// Note records alerts as told.
func (l *Ledger) Note(ids ...string) {
	if l.Told == nil {
		l.Told = map[string]time.Time{}
	}
	for _, id := range ids {
		l.Told[id] = time.Time{}
	}
}

// Prune forgets the alerts that closed long enough ago, and reports whether it changed anything.
func (l *Ledger) Prune(open map[string]bool, now time.Time) (changed bool) {
	for id, closed := range l.Told {
		switch {
		case open[id] && !closed.IsZero():
			l.Told[id] = time.Time{}
		case !open[id] && closed.IsZero():
			l.Told[id] = now
		case !open[id] && now.Sub(closed) >= remembered:
			delete(l.Told, id)
		default:
			continue
		}
		changed = true
	}
	return changed
}

// Sent records a message that arrived, with the alerts that it told.
func (l *Ledger) Sent(now time.Time, ids []string) {
	if l.Health = (Health{LastSent: now}); len(ids) == 0 {
		return
	}
	l.Note(ids...)
	if owed := l.PaidUntil.Sub(now); owed < 0 || owed > burst*pace {
		l.PaidUntil = now
	}
	l.PaidUntil = l.PaidUntil.Add(pace)
}

// Failed records an error from Send, and when to try again.
func (l *Ledger) Failed(now time.Time, err error) {
	wait := backoff.Policy{First: firstRetry, Longest: lastRetry}.After(l.Failures + 1)
	if refusal, ok := errors.AsType[busy](err); ok && refusal.wait > 0 {
		// A server that keeps asking for a short wait is still backed off from.
		if l.Failures == 0 {
			wait = 0
		}
		wait = min(max(wait, refusal.wait), longestWait)
	}
	l.Failures, l.Cause, l.RetryAt = l.Failures+1, err.Error(), now.Add(wait)
}
