package app

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app/jobs"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// planning is the task that offers a Mind's due sources to the workers. On SQLite the daemon reads them itself.
var planning = Task{Name: "planning", Every: idleAfter, do: offerDueSources}

// A worker does what River hands out, for every Mind in PostgreSQL.
type worker struct {
	WorkerOptions
	home *App

	mu    sync.Mutex
	lease *store.Lease
}

// WorkQueue runs jobs, reads sources and does the Tasks of every Mind in PostgreSQL, until ctx ends.
func (a *App) WorkQueue(ctx context.Context, o WorkerOptions) error {
	if err := a.caller.Needs(RunServer); err != nil {
		return err
	}
	w := &worker{WorkerOptions: o, home: a}
	if o.WithLLM {
		w.home = a.Distilling("")
	}
	tasks := map[string]func(context.Context, string) error{}
	for _, task := range append([]Task{planning}, without(Tasks, func(t Task) bool { return t.Local })...) {
		tasks[task.Name] = nil // left to other workers
		if o.WithLLM || !task.NeedsModel {
			tasks[task.Name] = func(ctx context.Context, mind string) error { return w.runTask(ctx, mind, task) }
		}
	}
	defer func() {
		if w.lease != nil {
			w.lease.End()
		}
	}()
	return a.store.Work(ctx, store.Worker{Jobs: o.Jobs, RescueAfter: o.RescueAfter, Log: o.QueueLog, Job: w.runJob, Source: w.readSource, Tasks: tasks})
}

// currentLease returns the process's lease, taking a new one if the last was lost.
func (w *worker) currentLease(ctx context.Context) (_ *store.Lease, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.lease == nil || w.lease.Lost() {
		w.lease, err = w.home.store.TakeLease(ctx, true)
	}
	return w.lease, err
}

func (w *worker) runJob(ctx context.Context, mind string, id int64) (wait time.Duration, err error) {
	a, err := w.home.Beside(ctx, mind)
	if err != nil {
		return 0, err
	}
	lease, err := w.currentLease(ctx)
	if err != nil {
		return 0, err
	}
	return a.jobQueue().RunOffered(ctx, id, lease, w.Log(mind))
}

func (w *worker) runTask(ctx context.Context, mind string, task Task) error {
	a, err := w.home.Beside(ctx, mind)
	if err != nil {
		return err
	}
	seen, err := read(ctx, a, func(tx *store.Tx) (store.Counters, error) { return tx.Counters(), nil })
	if err != nil {
		return err
	}
	wait, err := task.Do(ctx, a, w.WorkerOptions)
	if err != nil {
		return err
	}
	return a.store.Write(ctx, a.now(), func(tx *store.Tx) error { return tx.TaskDone(task.Name, seen, tx.Now.Add(task.Rest), tx.Now.Add(wait)) })
}

func offerDueSources(ctx context.Context, a *App, _ WorkerOptions) (time.Duration, error) {
	const whileUnread = 5 * time.Second
	return write(ctx, a, func(tx *store.Tx) (time.Duration, error) {
		sources, err := sourceRecords.All(tx)
		wait := idleAfter
		for _, s := range sources {
			switch due, scheduled := s.NextRead(); {
			case !scheduled:
			case due.After(tx.Now):
				wait = min(wait, due.Sub(tx.Now))
			default:
				wait, err = min(wait, whileUnread), errors.Join(err, sourceRecords.OfferSource(tx, strings.ToLower(s.Name)))
			}
		}
		return wait, err
	})
}

// readSource reads a source that was offered, if it is still due.
func (w *worker) readSource(ctx context.Context, mind string, number int64) (wait time.Duration, err error) {
	a, err := w.home.Beside(ctx, mind)
	if err != nil {
		return 0, err
	}
	s, err := read(ctx, a, func(tx *store.Tx) (*storedSource, error) { return sourceRecords.Numbered(tx, number) })
	if s == nil {
		return 0, err
	}
	if due, scheduled := s.NextRead(); !scheduled || due.After(a.now()) {
		return 0, nil
	}
	synced, err := a.syncAlone(ctx, s.Name, false)
	if errors.Is(err, store.ErrLocked) {
		return jobs.BusyWait, nil
	}
	if err == nil {
		w.Synced(mind, synced)
	}
	return 0, err
}
