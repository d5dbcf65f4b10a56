package app

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// The kinds of job.
const (
	distilJob = "distil"
	handJob   = "hand"
)

const (
	mostFailures = 5 // then a job is parked
	firstBackOff = time.Minute
)

// A job is one piece of model work. It holds no text from an item, and its
// handler must be safe to run twice.
type job struct {
	Kind    string `json:"kind"`
	Item    int64  `json:"item,omitempty"`
	Version int    `json:"version,omitempty"`
	Run     string `json:"run,omitempty"`   // of a Hand
	Model   string `json:"model,omitempty"` // overrides the configured one
	Why     string `json:"why,omitempty"`   // it was worth a call
	Urgent  bool   `json:"urgent,omitempty"`
}

func jobOf(j store.Job) job {
	return job{Kind: j.Kind, Item: j.Item, Version: j.Version, Run: j.Run, Model: j.Model, Why: j.Why, Urgent: j.Urgent}
}

// enqueue adds a job in the caller's transaction, unless the same work is already waiting or parked.
func enqueue(tx *store.Tx, j job) error {
	return tx.AddJob(store.Job{Kind: j.Kind, Item: j.Item, Version: j.Version, Run: j.Run, Model: j.Model, Why: j.Why, Urgent: j.Urgent})
}

func (a *App) handle(ctx context.Context, j job) error {
	if j.Kind == handJob {
		return a.runHand(ctx, j)
	}
	return a.distil(ctx, j)
}

var errAbandoned = errors.New("the process that was running it ended")

// haltsAll reports whether any other job would fail in the same way.
func haltsAll(j store.Job, err error) bool {
	if _, ours := errors.AsType[halt](err); ours {
		return true
	}
	if llm.KindOf(err) == llm.Unavailable { // the provider lacks this job's model, and may have the others'
		return j.Kind == distilJob && j.Model == ""
	}
	return llm.ProviderFault(err)
}

// setBack returns a job as it stands after a try that ended in err.
func setBack(j store.Job, err error, now time.Time) store.Job {
	j.State, j.Outcome, j.Cause = store.JobWaiting, outcomeOf(err), err.Error()
	if haltsAll(j, err) {
		j.Due = now.Add(llm.RetryAfter(err))
		return j
	}
	j.Due = now.Add(firstBackOff << (2 * j.Failures))
	if j.Failures++; j.Failures >= mostFailures {
		j.State = store.JobParked
	}
	return j
}

// reclaimed is setBack for a job whose process died. That counts as a failure,
// in case the job is what kills it, but earns no wait.
func reclaimed(j store.Job, now time.Time) store.Job {
	j = setBack(j, errAbandoned, now)
	j.Due = now
	return j
}

func outcomeOf(err error) string {
	switch {
	case err == nil:
		return outcomeOK
	case errors.Is(err, context.Canceled):
		return outcomeInterrupted
	}
	return cmp.Or(string(llm.KindOf(err)), outcomeFailed)
}
