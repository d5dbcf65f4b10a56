package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const (
	crew         = 3 // jobs at a time
	mostTimeouts = 3 // in a row, and then it looks like the provider's fault
	lookEvery    = time.Second
)

// A Shift says which jobs to work through.
type Shift struct {
	Item     int64  // only this item's, and the Hands that they start
	Run      string // only this Hand's
	Progress func(Worked)
}

// Worked says what a shift did.
type Worked struct {
	Done    int      `json:"done"`
	Waiting int      `json:"waiting"`
	Parked  int      `json:"parked"`
	Errors  []string `json:"errors"` // each distinct cause once
}

// Work runs waiting jobs, trying each at most once, and returns when none is left to try.
// It stops early at a fault of the provider or at a cap. A job's failure is in Errors, not in the error.
func (a *App) Work(ctx context.Context, s Shift) (Worked, error) {
	w := a.newShift(store.Round{Item: s.Item, Run: s.Run, Sequels: handJob}, s.Progress)
	err := w.work(ctx)
	return w.Worked, err
}

type shift struct {
	Worked
	app      *App
	handle   func(context.Context, job) error
	round    store.Round
	progress func(Worked)

	desk     *store.Desk // nil until there is a job to run
	timeouts int
	halted   error
}

func (a *App) newShift(round store.Round, progress func(Worked)) *shift {
	return &shift{Worked: Worked{Errors: []string{}}, app: a, handle: a.handle, round: round, progress: progress}
}

type try struct {
	job store.Job
	err error
}

func (w *shift) work(ctx context.Context) (err error) {
	defer func() {
		if w.desk != nil {
			w.desk.Leave()
		}
	}()
	if w.round, err = read(ctx, w.app, func(tx *store.Tx) (store.Round, error) { return tx.Begin(w.round) }); err != nil {
		return err
	}
	ctx = withCallers(ctx)
	ended := make(chan try)
	for running := 0; ; {
		for running < crew && err == nil && w.halted == nil {
			var j *store.Job
			if j, err = w.claim(ctx); j == nil || err != nil {
				break
			}
			running++
			go func() { ended <- try{*j, w.attempt(ctx, *j)} }()
		}
		if running == 0 {
			break
		}
		select {
		case t := <-ended:
			running--
			if failed := w.finish(ctx, t); err == nil {
				err = failed
			}
		case <-time.After(lookEvery): // more may have come
		}
	}
	if err != nil {
		return err
	}
	return w.count(ctx)
}

// attempt makes a panic one more failure of the job, so that it is parked and the process lives.
func (w *shift) attempt(ctx context.Context, j store.Job) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.Failed(fmt.Sprint("the job failed: ", cause), "please report this as a bug")
		}
	}()
	return w.handle(ctx, jobOf(j))
}

// claim looks before it writes, so that an idle worker holds no lock.
func (w *shift) claim(ctx context.Context) (*store.Job, error) {
	if err := w.app.reclaim(ctx, w.app.store.Abandoned); err != nil {
		return nil, err
	}
	j, err := read(ctx, w.app, func(tx *store.Tx) (*store.Job, error) { return tx.NextJob(w.round) })
	if j == nil || err != nil {
		return nil, err
	}
	if w.desk == nil {
		if w.desk, err = w.app.store.TakeDesk(); err != nil {
			return nil, err
		}
		if err := w.app.reclaim(ctx, func(j store.Job) (bool, error) { return w.desk.Has(j), nil }); err != nil {
			return nil, err
		}
	}
	return write(ctx, w.app, func(tx *store.Tx) (*store.Job, error) { return tx.ClaimJob(w.round, w.desk) })
}

// reclaim sets waiting the running jobs that have been abandoned.
func (a *App) reclaim(ctx context.Context, abandoned func(store.Job) (bool, error)) error {
	find := func(tx *store.Tx) (lost []store.Job, err error) {
		running, err := tx.Jobs(store.JobRunning)
		for _, j := range running {
			if is, err := abandoned(j); err != nil {
				return nil, err
			} else if is {
				lost = append(lost, j)
			}
		}
		return lost, err
	}
	if lost, err := read(ctx, a, find); lost == nil {
		return err
	}
	// Again as the only writer: the worker may have finished and left since the snapshot.
	return a.store.Write(ctx, a.now(), func(tx *store.Tx) error {
		lost, err := find(tx)
		for _, j := range lost {
			err = errors.Join(err, tx.UpdateJob(reclaimed(j, tx.Now)))
		}
		return err
	})
}

func (w *shift) finish(ctx context.Context, t try) error {
	interrupted := t.err != nil && ctx.Err() != nil
	ctx = context.WithoutCancel(ctx)
	err := w.app.store.Write(ctx, w.app.now(), func(tx *store.Tx) error {
		switch {
		case t.err == nil:
			return tx.DeleteJob(t.job.ID)
		case interrupted:
			t.job.State = store.JobWaiting
			return tx.UpdateJob(t.job)
		}
		return tx.UpdateJob(setBack(t.job, t.err, tx.Now))
	})
	if err != nil || interrupted {
		return err
	}
	if w.note(t.job, t.err); w.progress == nil {
		return nil
	}
	err = w.count(ctx)
	w.progress(w.Worked)
	return err
}

func (w *shift) note(j store.Job, failure error) {
	if w.timeouts++; llm.KindOf(failure) != llm.Timeout {
		w.timeouts = 0
	}
	if failure == nil {
		w.Done++
		return
	}
	if haltsAll(j, failure) || w.timeouts >= mostTimeouts {
		w.halted = failure
	}
	if !slices.Contains(w.Errors, failure.Error()) {
		w.Errors = append(w.Errors, failure.Error())
	}
}

func (w *shift) count(ctx context.Context) error {
	return w.app.store.Read(ctx, w.app.now(), func(tx *store.Tx) (err error) {
		w.Waiting, w.Parked, err = tx.CountJobs(w.round)
		return err
	})
}
