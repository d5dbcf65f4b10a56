package app

import (
	"context"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/store"
)

// On PostgreSQL, workers may take jobs of a command's round before it does.
// The command waits for those, and reports them as its own.

const awaitWorkersEvery = 100 * time.Millisecond

// expect notes the round's jobs as it begins.
func (w *shift) expect(tx *store.Tx) error {
	if !w.app.Postgres() {
		return nil
	}
	jobs, err := tx.RoundJobs(w.round)
	for _, j := range jobs {
		if j.State != store.JobParked {
			w.expected[j.ID] = j
		}
	}
	return err
}

// atWorkers reports whether workers are running jobs that the shift waits for.
func (w *shift) atWorkers(ctx context.Context) (bool, error) {
	if !w.app.Postgres() {
		return false, nil
	}
	return read(ctx, w.app, func(tx *store.Tx) (busy bool, err error) {
		running, err := tx.Jobs(store.JobRunning)
		for _, j := range running {
			if _, ok := w.expected[j.ID]; !ok && j.AtWorker() && w.round.Sequel(j) {
				w.expected[j.ID] = j
			}
			_, expected := w.expected[j.ID]
			busy = busy || expected && j.AtWorker()
		}
		return busy, err
	})
}

// credit adds what became of the expected jobs that the shift did not try itself.
func (w *shift) credit(tx *store.Tx) error {
	if len(w.expected) == 0 {
		return nil
	}
	left, err := tx.RoundJobs(w.round)
	for _, j := range left {
		before, expected := w.expected[j.ID]
		failed := expected && j.State != store.JobRunning && j.Cause != "" && (j.Ticket != before.Ticket || before.AtWorker())
		if delete(w.expected, j.ID); failed {
			w.report(j.Cause)
		}
	}
	w.Done += len(w.expected)
	return err
}
