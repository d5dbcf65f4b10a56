package jobs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/store"
)

// Worked says what a run did.
type Worked struct {
	Done    int      `json:"done"`
	Waiting int      `json:"waiting"`
	Parked  int      `json:"parked"`
	Errors  []string `json:"errors"` // each distinct cause once
}

// A run is one pass through a round of jobs.
type run struct {
	Queue
	Worked
	round      store.Round
	progress   func(Worked) // may be nil
	background bool         // it is a worker's, and not a command's

	lease    *store.Lease        // nil until there is a job to run
	expected map[int64]store.Job // of the round, and not yet tried here
	timeouts int
	halted   bool
}

func (q Queue) newRun(round store.Round, progress func(Worked)) *run {
	return &run{Queue: q, Worked: Worked{Errors: []string{}}, round: round, progress: progress, expected: map[int64]store.Job{}}
}

func (r *run) work(ctx context.Context) (err error) {
	defer func() {
		if r.lease != nil {
			r.lease.End()
		}
	}()
	if err := r.Store.Read(ctx, r.Now(), r.begin); err != nil {
		return err
	}
	ended := make(chan try)
	for running := 0; ; {
		for running < AtOnce && err == nil && !r.halted {
			var j *store.Job
			if j, err = r.claim(ctx); j == nil || err != nil {
				break
			}
			running++
			delete(r.expected, j.ID)
			go func() { ended <- r.attempt(ctx, *j) }()
		}
		wait := lookEvery
		if running == 0 {
			busy := false
			if err == nil && !r.halted && !r.background {
				busy, err = r.atWorkers(ctx)
			}
			if wait = awaitWorkersEvery; !busy {
				return err
			}
		}
		select {
		case t := <-ended:
			running--
			err = cmp.Or(err, r.finish(ctx, t))
		case <-time.After(wait): // more may have come
		}
	}
}

func (r *run) begin(tx *store.Tx) (err error) {
	if r.round, err = tx.Begin(r.round); err != nil || r.background {
		return err
	}
	jobs, err := tx.RoundJobs(r.round)
	for _, j := range jobs {
		if j.State != store.JobParked {
			r.expected[j.ID] = j
		}
	}
	return err
}

// claim looks before it writes, so that an idle worker holds no lock.
func (r *run) claim(ctx context.Context) (j *store.Job, err error) {
	if err := r.Reclaim(ctx); err != nil {
		return nil, err
	}
	err = r.Store.Read(ctx, r.Now(), func(tx *store.Tx) (err error) {
		j, err = tx.NextJob(r.round)
		return err
	})
	switch {
	case j == nil || err != nil:
		return nil, err
	case r.lease == nil:
		if r.lease, err = r.Store.TakeLease(ctx, r.background); err != nil {
			return nil, err
		}
		if err := r.reclaim(ctx, func(_ *store.Tx, j store.Job) (bool, error) { return r.lease.Has(j), nil }); err != nil {
			return nil, err
		}
	case r.lease.Lost():
		return nil, ErrLockLost
	}
	err = r.Store.Write(ctx, r.Now(), func(tx *store.Tx) (err error) {
		j, err = tx.ClaimJob(r.round, r.lease)
		return err
	})
	return j, err
}

func (r *run) finish(ctx context.Context, t try) error {
	ctx = context.WithoutCancel(ctx)
	err := r.Store.Write(ctx, r.Now(), func(tx *store.Tx) error {
		if _, err := t.end(tx); err != nil || !r.background {
			return err
		}
		return t.adjustPause(tx)
	})
	if err != nil || t.interrupted {
		return err
	}
	var halts bool
	if r.timeouts, halts = t.streak(r.timeouts); t.err == nil {
		r.Done++
	} else {
		r.halted = r.halted || halts
		r.report(t.err.Error())
	}
	if r.progress != nil {
		err = r.Store.Read(ctx, r.Now(), r.count)
		r.progress(r.Worked)
	}
	return err
}

// atWorkers reports whether a worker is running one of the round's jobs.
func (r *run) atWorkers(ctx context.Context) (busy bool, err error) {
	err = r.Store.Read(ctx, r.Now(), func(tx *store.Tx) error {
		running, err := tx.Jobs(store.JobRunning)
		for _, j := range running {
			if _, ok := r.expected[j.ID]; !ok && j.AtWorker() && r.round.Sequel(j) {
				r.expected[j.ID] = j
			}
			_, expected := r.expected[j.ID]
			busy = busy || expected && j.AtWorker()
		}
		return err
	})
	return busy, err
}

// credit adds what became of the expected jobs that were not tried here.
func (r *run) credit(tx *store.Tx) error {
	if len(r.expected) == 0 {
		return nil
	}
	left, err := tx.RoundJobs(r.round)
	for _, j := range left {
		before, expected := r.expected[j.ID]
		delete(r.expected, j.ID)
		if expected && j.State != store.JobRunning && j.Cause != "" && (j.Ticket != before.Ticket || before.AtWorker()) {
			r.report(j.Cause)
		}
	}
	r.Done += len(r.expected)
	return err
}

func (r *run) report(cause string) {
	if cause = r.Explain(cause); !slices.Contains(r.Errors, cause) {
		r.Errors = append(r.Errors, cause)
	}
}

func (r *run) count(tx *store.Tx) (err error) {
	r.Waiting, r.Parked, err = tx.CountJobs(r.round)
	return err
}
