package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// AtOnce is how many jobs a process runs at a time, unless it is told otherwise.
const AtOnce = 3

const (
	lookEvery         = time.Second
	awaitWorkersEvery = 100 * time.Millisecond
	// BusyWait is how long a worker leaves alone what another process is doing.
	BusyWait = 15 * time.Second
)

// A Handler does one kind of job.
type Handler func(context.Context, store.Job) error

// A Queue is one Mind's jobs, and how to do them.
type Queue struct {
	Store    *store.Store
	Now      func() time.Time
	Handlers map[string]Handler        // by kind
	Explain  func(cause string) string // words a failure for the caller
}

// attempt makes a panic one more failure of the job, so that it is parked and the process lives.
func (q Queue) attempt(ctx context.Context, j store.Job) (t try) {
	defer func() {
		if cause := recover(); cause != nil {
			t.err = fault.Failed(fmt.Sprint("the job failed: ", cause), "please report this as a bug")
		}
		t.job, t.interrupted = j, t.err != nil && ctx.Err() != nil
	}()
	return try{err: q.Handlers[j.Kind](ctx, j)}
}

// Drain runs a round's waiting jobs, trying each at most once, and returns when none is left to try. It stops
// early at a fault of the provider or at a cap. It waits for those that a worker has taken, and reports them as its own.
func (q Queue) Drain(ctx context.Context, round store.Round, progress func(Worked)) (Worked, error) {
	r := q.newRun(round, progress)
	err := r.work(ctx)
	if err == nil {
		err = q.Store.Read(ctx, q.Now(), func(tx *store.Tx) error { return errors.Join(r.credit(tx), r.count(tx)) })
	}
	return r.Worked, err
}

// Serve is the worker on SQLite. It runs jobs as they fall due, until ctx ends or the store fails.
func (q Queue) Serve(ctx context.Context, progress func(Worked)) error {
	for {
		r, wait := q.newRun(store.Round{DueOnly: true}, progress), lookEvery
		r.background = true
		err := r.work(ctx)
		if err == nil && r.halted {
			err = q.Store.Read(ctx, q.Now(), func(tx *store.Tx) error {
				pause, err := tx.Pause()
				wait = max(wait, pause.Ends.Sub(tx.Now))
				return err
			})
		}
		if err != nil && ctx.Err() == nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
	}
}

// RunOffered is the worker on PostgreSQL. It tries the job that River has handed out, if that is
// still there and its turn has come, and returns how long River should wait to hand it out again, or zero for never.
func (q Queue) RunOffered(ctx context.Context, id int64, lease *store.Lease, log *slog.Logger) (wait time.Duration, err error) {
	var claimed *store.Job
	uninterrupted := context.WithoutCancel(ctx) // or the job might be left as running
	err = q.Store.Write(uninterrupted, q.Now(), func(tx *store.Tx) (err error) {
		claimed, wait, err = claimOffered(tx, id, lease)
		return err
	})
	if claimed == nil {
		return wait, err
	}
	if err == nil {
		leased, cancel := lease.While(ctx)
		defer cancel()
		t, write := q.attempt(leased, *claimed), q.Store.Write
		if t.err == nil { // most do, and the Mind's lock is what limits how many a second
			write = q.Store.Aside
		}
		err = write(uninterrupted, q.Now(), func(tx *store.Tx) error {
			j, err := t.end(tx)
			if j.State == store.JobWaiting {
				wait = max(j.Due.Sub(tx.Now), time.Millisecond)
			}
			return errors.Join(err, t.adjustPause(tx))
		})
		if err == nil && t.err != nil && !t.interrupted {
			log.Warn("a job failed; `jobs` says why", "job", id, "outcome", OutcomeOf(t.err))
		}
	}
	if err != nil {
		lease.End() // the job may be stored as running, and only a free lease shows that it is not
	}
	return wait, err
}

// claimOffered returns the job as claimed, or how long to wait for it, or neither if this offer is done with.
func claimOffered(tx *store.Tx, id int64, lease *store.Lease) (*store.Job, time.Duration, error) {
	j, err := tx.Job(id)
	if j == nil {
		return nil, 0, err
	}
	if j.State == store.JobRunning {
		if abandoned, err := tx.Abandoned(*j); !abandoned {
			return nil, BusyWait, err
		}
		*j = reclaimed(*j, tx.Now)
		if err := tx.UpdateJob(*j); err != nil {
			return nil, 0, err
		}
	}
	switch pause, err := tx.Pause(); {
	case err != nil || j.State == store.JobParked:
		return nil, 0, err
	case pause.Ends.After(tx.Now):
		// A new offer and not a wait, since only what is stored by now is sure to be moved when the pause is lifted.
		return nil, 0, errors.Join(tx.PutOffJobs(pause.Ends), tx.Offer(*j, pause.Ends))
	case j.Due.After(tx.Now):
		return nil, j.Due.Sub(tx.Now), nil
	}
	return j, 0, tx.Claim(j, lease)
}

// Reclaim sets waiting the running jobs whose processes have ended.
func (q Queue) Reclaim(ctx context.Context) error { return q.reclaim(ctx, (*store.Tx).Abandoned) }

func (q Queue) reclaim(ctx context.Context, abandoned func(*store.Tx, store.Job) (bool, error)) error {
	var lost []store.Job
	find := func(tx *store.Tx) error {
		running, err := tx.Jobs(store.JobRunning)
		lost = slices.DeleteFunc(running, func(j store.Job) bool {
			is, failure := abandoned(tx, j)
			err = cmp.Or(err, failure)
			return !is
		})
		return err
	}
	if err := q.Store.Read(ctx, q.Now(), find); err != nil || len(lost) == 0 {
		return err
	}
	// Again as the only writer: the worker may have finished and left since the snapshot.
	return q.Store.Write(ctx, q.Now(), func(tx *store.Tx) error {
		err := find(tx)
		for _, j := range lost {
			err = errors.Join(err, tx.UpdateJob(reclaimed(j, tx.Now)))
		}
		return err
	})
}
