package app

import (
	"context"
	"errors"
	"slices"
	"time"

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
// It leaves the judging job to Notice.
func (a *App) Work(ctx context.Context, s Shift) (Worked, error) {
	if err := a.needs(Member, "run jobs"); err != nil {
		return Worked{}, err
	}
	w := a.newShift(store.Round{Item: s.Item, Run: s.Run, Sequels: handJob, Except: judgeJob}, s.Progress)
	err := w.work(ctx)
	return w.Worked, err
}

type shift struct {
	Worked
	app      *App
	handle   func(context.Context, job) error
	round    store.Round
	progress func(Worked)

	desk     *store.Desk         // nil until there is a job to run
	expected map[int64]store.Job // those that a worker may do instead
	timeouts int
	halted   error
}

func (a *App) newShift(round store.Round, progress func(Worked)) *shift {
	return &shift{Worked: Worked{Errors: []string{}}, app: a, handle: a.handle, round: round, progress: progress, expected: map[int64]store.Job{}}
}

func (w *shift) work(ctx context.Context) (err error) {
	defer func() {
		if w.desk != nil {
			w.desk.Leave()
		}
	}()
	if err := w.app.store.Read(ctx, w.app.Now(), w.begin); err != nil {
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
			delete(w.expected, j.ID)
			go func() { ended <- try{*j, attempt(ctx, w.handle, *j)} }()
		}
		wait := lookEvery
		if running == 0 {
			busy := false
			if err == nil && w.halted == nil {
				busy, err = w.atWorkers(ctx)
			}
			if wait = awaitWorkersEvery; !busy {
				break
			}
		}
		select {
		case t := <-ended:
			running--
			if failed := w.finish(ctx, t); err == nil {
				err = failed
			}
		case <-time.After(wait): // more may have come
		}
	}
	if err != nil || w.round.DueOnly { // a daemon has no use for the totals, and comes here every second
		return err
	}
	return w.app.store.Read(ctx, w.app.now(), func(tx *store.Tx) error { return errors.Join(w.credit(tx), w.count(tx)) })
}

func (w *shift) begin(tx *store.Tx) (err error) {
	if w.round, err = tx.Begin(w.round); err != nil {
		return err
	}
	return w.expect(tx)
}

// claim looks before it writes, so that an idle worker holds no lock.
func (w *shift) claim(ctx context.Context) (*store.Job, error) {
	if err := w.app.reclaim(ctx, (*store.Tx).Abandoned); err != nil {
		return nil, err
	}
	j, err := read(ctx, w.app, func(tx *store.Tx) (*store.Job, error) { return tx.NextJob(w.round) })
	if j == nil || err != nil {
		return nil, err
	}
	if w.desk != nil && w.desk.Lost() {
		return nil, errLockLost
	}
	if w.desk == nil {
		if w.desk, err = w.app.store.TakeDesk(ctx); err != nil {
			return nil, err
		}
		if err := w.app.reclaim(ctx, func(_ *store.Tx, j store.Job) (bool, error) { return w.desk.Has(j), nil }); err != nil {
			return nil, err
		}
	}
	return write(ctx, w.app, func(tx *store.Tx) (*store.Job, error) { return tx.ClaimJob(w.round, w.desk) })
}

// reclaim sets waiting the running jobs that have been abandoned.
func (a *App) reclaim(ctx context.Context, abandoned func(*store.Tx, store.Job) (bool, error)) error {
	find := func(tx *store.Tx) (lost []store.Job, err error) {
		running, err := tx.Jobs(store.JobRunning)
		for _, j := range running {
			if is, err := abandoned(tx, j); err != nil {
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
		_, err := t.end(tx, interrupted)
		return err
	})
	if err != nil || interrupted {
		return err
	}
	if w.note(t.job, t.err); w.progress == nil {
		return nil
	}
	err = w.app.store.Read(ctx, w.app.now(), w.count)
	w.progress(w.Worked)
	return err
}

func (w *shift) note(j store.Job, failure error) {
	var halts bool
	if w.timeouts, halts = streak(w.timeouts, j, failure); failure == nil {
		w.Done++
		return
	}
	if halts {
		w.halted = failure
	}
	w.report(failure.Error())
}

func (w *shift) report(cause string) {
	if cause = w.app.causeTold(cause); !slices.Contains(w.Errors, cause) {
		w.Errors = append(w.Errors, cause)
	}
}

func (w *shift) count(tx *store.Tx) (err error) {
	w.Waiting, w.Parked, err = tx.CountJobs(w.round)
	return err
}
