package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A Job is model work that is not done yet.
type Job struct {
	ID int64 `json:"id"`
	job
	State    string `json:"state"` // parked, running or waiting
	Failures int    `json:"failures"`
	Cause    string `json:"cause,omitempty"` // of the last failure
}

// Judges reports whether it is the job in which a model judges passages.
func (j Job) Judges() bool { return j.Kind == judgeJob }

// Jobs returns the parked jobs, then the running ones, then those that wait, in turn.
func (a *App) Jobs(ctx context.Context) ([]Job, error) {
	if err := a.reclaim(ctx, (*store.Tx).Abandoned); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) ([]Job, error) {
		stored, err := jobsIn(tx, store.JobParked, store.JobRunning, store.JobWaiting)
		jobs := []Job{}
		for _, j := range stored {
			cause := cmp.Or(j.Cause, strings.ReplaceAll(j.Outcome, "_", " ")) // forgetting blanks the cause
			jobs = append(jobs, Job{ID: j.ID, job: jobOf(j), State: j.State, Failures: j.Failures, Cause: a.causeTold(cause)})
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
	return a.changeJobs(ctx, "retry a job", ids, []string{store.JobParked}, func(tx *store.Tx, j store.Job) error {
		j.State, j.Failures, j.Due = store.JobWaiting, 0, time.Time{}
		return errors.Join(tx.UpdateJob(j), tx.Resume(), tx.Offer(j, tx.Now))
	})
}

// CancelJobs deletes jobs, and says how many. With no ids, it takes all that are not running.
func (a *App) CancelJobs(ctx context.Context, ids []int64) (int, error) {
	return a.changeJobs(ctx, "cancel a job", ids, []string{store.JobParked, store.JobWaiting}, func(tx *store.Tx, j store.Job) error {
		return tx.DeleteJob(j.ID)
	})
}

func (a *App) changeJobs(ctx context.Context, what string, ids []int64, otherwise []string, change func(*store.Tx, store.Job) error) (int, error) {
	if err := a.needsPerson(Admin, what); err != nil {
		return 0, err
	}
	if err := a.reclaim(ctx, (*store.Tx).Abandoned); err != nil {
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
