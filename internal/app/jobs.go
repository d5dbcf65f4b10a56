package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app/jobs"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// jobQueue returns the Mind's queue, with the one table of what does each kind of job.
func (a *App) jobQueue() jobs.Queue {
	return jobs.Queue{Store: a.store, Now: a.now, Explain: a.causeTold, Handlers: map[string]jobs.Handler{
		jobs.Distill: a.distil, jobs.Hand: a.runHand, jobs.Judge: a.judgeByModel,
	}}
}

// A JobFilter says which jobs to work through.
type JobFilter struct {
	Item     int64  // only this item's, and the Hands that they start
	Run      string // only this Hand's
	Progress func(Worked)
}

// Worked says what became of some jobs.
type Worked = jobs.Worked

// Work runs waiting jobs, trying each at most once. A job's failure is in Errors, not in the error.
// It leaves the judging job to Notice.
func (a *App) Work(ctx context.Context, only JobFilter) (Worked, error) {
	if err := a.caller.Needs(RunJobs); err != nil {
		return Worked{}, err
	}
	return a.jobQueue().Drain(withCallers(ctx), store.Round{Item: only.Item, Run: only.Run, Sequels: jobs.Hand, Except: jobs.Judge}, only.Progress)
}

// Serve runs jobs as they fall due, until ctx ends or the store fails. After each it calls progress, which may be nil.
func (a *App) Serve(ctx context.Context, progress func(Worked)) error {
	if err := a.caller.Needs(RunServer); err != nil {
		return err
	}
	return a.jobQueue().Serve(withCallers(ctx), progress)
}

// A Job is model work that is not done yet.
type Job struct {
	ID       int64  `json:"id"`
	Kind     string `json:"kind"`
	Item     int64  `json:"item,omitempty"`
	Version  int    `json:"version,omitempty"`
	Run      string `json:"run,omitempty"`   // of a Hand, or allPassages
	Model    string `json:"model,omitempty"` // overrides the configured one
	Why      string `json:"why,omitempty"`   // it was worth a call
	Urgent   bool   `json:"urgent,omitempty"`
	State    string `json:"state"` // parked, running or waiting
	Failures int    `json:"failures"`
	Cause    string `json:"cause,omitempty"` // of the last failure
}

// Judges reports whether it is the job in which a model judges passages.
func (j Job) Judges() bool { return j.Kind == jobs.Judge }

// Jobs returns the parked jobs, then the running ones, then those that wait, in turn.
func (a *App) Jobs(ctx context.Context) ([]Job, error) {
	if err := a.caller.Needs(RunJobs); err != nil {
		return nil, err
	}
	if err := a.jobQueue().Reclaim(ctx); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) ([]Job, error) {
		stored, err := jobsIn(tx, store.JobParked, store.JobRunning, store.JobWaiting)
		jobs := []Job{}
		for _, j := range stored {
			cause := cmp.Or(j.Cause, strings.ReplaceAll(j.Outcome, "_", " ")) // forgetting blanks the cause
			jobs = append(jobs, Job{j.ID, j.Kind, j.Item, j.Version, j.Run, j.Model, j.Why, j.Urgent, j.State, j.Failures, a.causeTold(cause)})
		}
		return jobs, err
	})
}

func jobsIn(tx *store.Tx, states ...string) (all []store.Job, err error) {
	for _, state := range states {
		jobs, err := tx.Jobs(state)
		if err != nil {
			return nil, err
		}
		all = append(all, jobs...)
	}
	return all, nil
}

// RetryJobs gives jobs their attempts back, and says how many. With no ids, it takes the parked ones.
func (a *App) RetryJobs(ctx context.Context, ids []int64) (int, error) {
	return a.changeJobs(ctx, ids, []string{store.JobParked}, func(tx *store.Tx, j store.Job) error {
		j.State, j.Failures, j.Due = store.JobWaiting, 0, time.Time{}
		return errors.Join(tx.UpdateJob(j), tx.Resume(), tx.Offer(j, tx.Now))
	})
}

// CancelJobs deletes jobs, and says how many. With no ids, it takes all that are not running.
func (a *App) CancelJobs(ctx context.Context, ids []int64) (int, error) {
	return a.changeJobs(ctx, ids, []string{store.JobParked, store.JobWaiting}, func(tx *store.Tx, j store.Job) error {
		return tx.DeleteJob(j.ID)
	})
}

func (a *App) changeJobs(ctx context.Context, ids []int64, otherwise []string, change func(*store.Tx, store.Job) error) (int, error) {
	if err := a.caller.Needs(ManageJobs); err != nil {
		return 0, err
	}
	if err := a.jobQueue().Reclaim(ctx); err != nil {
		return 0, err
	}
	return write(ctx, a, func(tx *store.Tx) (int, error) {
		jobs, err := idleJobs(tx, ids)
		if len(ids) == 0 {
			jobs, err = jobsIn(tx, otherwise...)
		}
		for _, j := range jobs {
			if err == nil {
				err = change(tx, j)
			}
		}
		return len(jobs), err
	})
}

func idleJobs(tx *store.Tx, ids []int64) (jobs []store.Job, err error) {
	seen := map[int64]bool{}
	for _, id := range ids {
		j, err := tx.Job(id)
		switch {
		case err != nil:
			return nil, err
		case j == nil:
			return nil, fault.NotFound(fmt.Sprintf("there is no job %d", id), "`jobs` lists those that are not done yet")
		case j.State == store.JobRunning:
			return nil, fault.Failed(fmt.Sprintf("job %d is running", id), "wait for it, or stop the command that is running it")
		case !seen[id]:
			seen[id], jobs = true, append(jobs, *j)
		}
	}
	return jobs, nil
}
