package app

import (
	"context"
	"errors"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const (
	// A first pause is short, since a cap often lacks only what the calls in flight have reserved.
	firstWorkersPause = 2 * time.Second
	busyWait          = 15 * time.Second // before a worker looks again at what another process is doing
)

// desk returns the process's desk, taking a new one if the last was lost.
func (w *worker) desk(ctx context.Context) (desk *store.Desk, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.seat == nil || w.seat.Lost() {
		w.seat, err = w.home.store.TakeWorkersDesk(ctx)
	}
	return w.seat, err
}

// runJob tries a job if it is still there and its turn has come.
func (w *worker) runJob(ctx context.Context, mind string, id int64) (wait time.Duration, err error) {
	a, err := w.home.Beside(ctx, mind)
	if err != nil {
		return 0, err
	}
	desk, err := w.desk(ctx)
	if err != nil {
		return 0, err
	}
	var claimed *store.Job
	// Not to be interrupted, or the job might be left as running.
	uninterrupted := context.WithoutCancel(ctx)
	err = a.store.Write(uninterrupted, a.now(), func(tx *store.Tx) (err error) {
		claimed, wait, err = claimOffered(tx, id, desk)
		return err
	})
	if claimed == nil {
		return wait, err
	}
	if err == nil {
		seated, cancel := desk.While(ctx)
		defer cancel()
		t := try{*claimed, attempt(seated, a.handle, *claimed)}
		interrupted := t.err != nil && seated.Err() != nil
		end := a.store.Write
		if t.err == nil { // most do, and the Mind's lock is what limits how many a second
			end = a.store.Aside
		}
		err = end(uninterrupted, a.now(), func(tx *store.Tx) error { return t.endOffered(tx, interrupted) })
		if err == nil && t.err != nil && !interrupted {
			w.Log.Warn("a job failed; `jobs` says why", "mind", mind, "job", id, "outcome", outcomeOf(t.err))
		}
	}
	if err != nil {
		desk.Leave() // the job may be stored as running, and only a free desk shows that it is not
	}
	return 0, err
}

// claimOffered returns the job as claimed, or how long to wait for it, or neither if this offer is done with.
func claimOffered(tx *store.Tx, id int64, desk *store.Desk) (*store.Job, time.Duration, error) {
	j, err := tx.Job(id)
	if j == nil {
		return nil, 0, err
	}
	if j.State == store.JobRunning {
		if abandoned, err := tx.Abandoned(*j); !abandoned {
			return nil, busyWait, err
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
	return j, 0, tx.Claim(j, desk)
}

// endOffered stores how a worker's try ended, and offers the job again if it still waits.
func (t try) endOffered(tx *store.Tx, interrupted bool) error {
	j, err := t.end(tx, interrupted)
	if err == nil && t.err == nil {
		return tx.Succeeded()
	}
	if err == nil && j.State == store.JobWaiting {
		err = tx.Offer(j, j.Due)
	}
	if err != nil || interrupted {
		return err
	}
	before, err := tx.Pause()
	if after := t.pauseAfter(before, tx.Now); err == nil && after != before {
		err = tx.SetPause(after)
	}
	return err
}

// pauseAfter, which is for a try that failed, doubles a Mind's pause for as long as its provider fails or its cap is reached.
func (t try) pauseAfter(p store.Pause, now time.Time) store.Pause {
	var halts bool
	p.Timeouts, halts = streak(p.Timeouts, t.job, t.err)
	switch {
	case p.Ends.After(now): // a job that ran beside this one has begun it
	case halts:
		p.Length = min(max(2*p.Length, firstWorkersPause), longestPause)
		p.Ends = now.Add(max(p.Length, llm.RetryAfter(t.err)))
	}
	return p
}
