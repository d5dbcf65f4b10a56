package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// The kinds of job.
const (
	distilJob = "distil"
	handJob   = "hand"
	judgeJob  = "judge"
)

const (
	mostFailures = 5 // then a job is parked
	firstBackOff = time.Minute

	// judgeBackOff follows a cap or a fault of the provider. Without it, every new item would cause another try.
	judgeBackOff = 15 * time.Minute
)

// A job is one piece of model work. It holds no text from an item, and its
// handler must be safe to run twice.
type job struct {
	Kind    string `json:"kind"`
	Item    int64  `json:"item,omitempty"`
	Version int    `json:"version,omitempty"`
	Run     string `json:"run,omitempty"`   // of a Hand, or allPassages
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
	switch j.Kind {
	case handJob:
		return a.runHand(ctx, j)
	case judgeJob:
		return a.judgeByModel(ctx, j)
	}
	return a.distil(ctx, j)
}

// attempt makes a panic one more failure of the job, so that it is parked and the process lives.
func attempt(ctx context.Context, handle func(context.Context, job) error, j store.Job) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.Failed(fmt.Sprint("the job failed: ", cause), "please report this as a bug")
		}
	}()
	return handle(ctx, jobOf(j))
}

// A try is one attempt at a job, and how it ended.
type try struct {
	job store.Job
	err error
}

// end stores how a try ended, and returns the job as it now stands, which is empty if it is done.
func (t try) end(tx *store.Tx, interrupted bool) (store.Job, error) {
	j := t.job
	switch {
	case t.err == nil:
		return store.Job{}, tx.DeleteJob(j.ID)
	case interrupted:
		j.State = store.JobWaiting
	default:
		j = setBack(j, t.err, tx.Now)
	}
	return j, tx.UpdateJob(j)
}

var errAbandoned = errors.New("the process that was running it ended")

// haltsAll reports whether any other job would fail in the same way.
func haltsAll(j store.Job, err error) bool {
	if _, ours := errors.AsType[halt](err); ours {
		return true
	}
	if llm.KindOf(err) == llm.Unavailable { // the provider lacks this job's model, and may have the others'
		return j.Kind != handJob && j.Model == ""
	}
	return llm.ProviderFault(err)
}

// streak counts the timeouts in a row after one more try, and reports whether the other jobs should now wait.
func streak(timeouts int, j store.Job, err error) (inARow int, halts bool) {
	if llm.KindOf(err) == llm.Timeout {
		inARow = timeouts + 1
	}
	return inARow, err != nil && (haltsAll(j, err) || inARow >= mostTimeouts)
}

// setBack returns a job as it stands after a try that ended in err.
func setBack(j store.Job, err error, now time.Time) store.Job {
	j.State, j.Outcome, j.Cause = store.JobWaiting, outcomeOf(err), err.Error()
	if haltsAll(j, err) {
		wait := llm.RetryAfter(err)
		if j.Kind == judgeJob {
			wait = max(wait, judgeBackOff)
		}
		j.Due = now.Add(wait)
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
