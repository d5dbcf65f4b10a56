// Package jobs runs the queue of model work. A job holds no text from an item, and its handler must
// be safe to run twice. The same policy serves a command, the SQLite daemon and River's workers.
package jobs

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/backoff"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// The kinds of job. They are stored.
const (
	Distill = "distil"
	Hand    = "hand"
	Judge   = "judge"
)

const (
	// MostFailures is how many a job may have before it is parked.
	MostFailures = 5
	// MostTimeouts in a row look like the provider's fault.
	MostTimeouts = 3
	// JudgeRest follows a cap or a fault of the provider. Without it, every new item would cause another try.
	JudgeRest = 15 * time.Minute
)

var (
	// retries are for a job that has failed by itself.
	retries = backoff.Policy{First: time.Minute, Factor: 4, Longest: 24 * time.Hour}
	// pauses hold up all of a Mind's jobs. The first is short, since a cap often lacks only what the calls in flight have reserved.
	pauses = backoff.Policy{First: 2 * time.Second, Longest: 30 * time.Minute}
)

// A Halt is a fault of the settings or a cap, which no job is to blame for.
type Halt struct{ Cause error }

func (h Halt) Error() string { return h.Cause.Error() }
func (h Halt) Unwrap() error { return h.Cause }

// ErrLockLost says that work was cut short with the connection that held its lock.
var ErrLockLost = fault.Failed("the connection to PostgreSQL was lost", "try again, and it carries on from where it stopped")

// The outcomes of a job or a call, besides each llm.Kind.
const (
	OK          = "ok"
	Failed      = "failed"
	Interrupted = "interrupted"
)

// OutcomeOf names how something ended, without any of its words.
func OutcomeOf(err error) string {
	switch {
	case err == nil:
		return OK
	case errors.Is(err, context.Canceled):
		return Interrupted
	}
	return cmp.Or(string(llm.KindOf(err)), Failed)
}

// A try is one attempt at a job, and how it ended.
type try struct {
	job         store.Job
	err         error
	interrupted bool
}

// end stores how the try ended, and returns the job as it now stands, which is empty if it is done.
func (t try) end(tx *store.Tx) (store.Job, error) {
	j := t.job
	switch {
	case t.err == nil:
		return store.Job{}, tx.DeleteJob(j.ID)
	case t.interrupted:
		j.State = store.JobWaiting
	default:
		j = t.setBack(tx.Now)
	}
	return j, tx.UpdateJob(j)
}

// haltsAll reports whether any other job would fail in the same way.
func (t try) haltsAll() bool {
	if _, ours := errors.AsType[Halt](t.err); ours {
		return true
	}
	if llm.KindOf(t.err) == llm.Unavailable { // the provider lacks this job's model, and may have the others'
		return t.job.Kind != Hand && t.job.Model == ""
	}
	return llm.ProviderFault(t.err)
}

// streak counts the timeouts in a row with this try, and reports whether the other jobs should now wait.
func (t try) streak(timeouts int) (inARow int, halts bool) {
	if llm.KindOf(t.err) == llm.Timeout {
		inARow = timeouts + 1
	}
	return inARow, t.err != nil && (t.haltsAll() || inARow >= MostTimeouts)
}

// setBack returns the job as it stands after the try's failure.
func (t try) setBack(now time.Time) store.Job {
	j := t.job
	j.State, j.Outcome, j.Cause = store.JobWaiting, OutcomeOf(t.err), t.err.Error()
	if t.haltsAll() {
		wait := llm.RetryAfter(t.err)
		if j.Kind == Judge {
			wait = max(wait, JudgeRest)
		}
		j.Due = now.Add(wait)
		return j
	}
	if j.Failures++; j.Failures >= MostFailures {
		j.State = store.JobParked
	}
	j.Due = now.Add(retries.After(j.Failures))
	return j
}

// adjustPause lengthens the Mind's pause for as long as its provider fails or its cap is reached. Only a background worker's tries count.
func (t try) adjustPause(tx *store.Tx) error {
	if t.err == nil {
		return tx.Succeeded()
	}
	before, err := tx.Pause()
	if err != nil || t.interrupted {
		return err
	}
	p, halts := before, false
	// If the pause is running, a job that ran beside this one has begun it.
	if p.Timeouts, halts = t.streak(p.Timeouts); halts && !p.Ends.After(tx.Now) {
		p.Length = pauses.Next(p.Length)
		p.Ends = tx.Now.Add(max(p.Length, llm.RetryAfter(t.err)))
	}
	if p == before {
		return nil
	}
	return tx.SetPause(p)
}

// reclaimed returns a job whose process has died as waiting again. That counts
// as a failure, in case the job is what kills it, but earns no wait.
func reclaimed(j store.Job, now time.Time) store.Job {
	j = try{job: j, err: errors.New("the process that was running it ended")}.setBack(now)
	j.Due = now
	return j
}
