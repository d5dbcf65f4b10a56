package app

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// What a Crew has unless it is told otherwise.
const (
	DefaultJobs        = crew
	DefaultRescueAfter = time.Minute
)

const mostJobs = 1000

// A Crew says how one process works the queue.
type Crew struct {
	Jobs        int           // for a model, at a time
	RescueAfter time.Duration // the work of a process that has died is handed out again
	WithLLM     bool          // queue new items for a model, and start Hands
	Log         *slog.Logger
	QueueLog    *slog.Logger // for River, and failures of the store

	// These hear of each read of a source and each round of delivery.
	Synced    func(mind string, s Synced)
	Delivered func(mind string, d Delivered)
}

// Check refuses numbers that are out of range.
func (c Crew) Check() error {
	switch {
	case c.Jobs < 1 || c.Jobs > mostJobs:
		return fault.Invalid(fmt.Sprintf("%d jobs cannot run at a time", c.Jobs), fmt.Sprintf("give --jobs a number from 1 to %d", mostJobs))
	case c.RescueAfter < time.Second:
		return fault.Invalid(fmt.Sprintf("%v is too soon to take a worker for dead", c.RescueAfter), "give --rescue-after 1s or more")
	}
	return nil
}

type worker struct {
	Crew
	home *App

	mu   sync.Mutex
	seat *store.Desk
}

// WorkQueue runs jobs, reads sources and delivers for every Mind in PostgreSQL, until ctx ends.
func (a *App) WorkQueue(ctx context.Context, c Crew) error {
	if err := a.needs(Operator, "run a worker"); err != nil {
		return err
	}
	w := &worker{Crew: c, home: a}
	duties := map[store.Duty]func(context.Context, string) error{
		store.Planning: w.plan, store.Delivering: w.recurring(store.Delivering, 0, w.deliver),
		store.Judging: w.recurring(store.Judging, judgingRest, w.judge),
	}
	if c.WithLLM {
		w.home, duties[store.Starting] = a.Distilling(""), w.recurring(store.Starting, startHandsRest, w.startHands)
	}
	defer func() {
		if w.seat != nil {
			w.seat.Leave()
		}
	}()
	return a.store.Work(ctx, store.Crew{Jobs: c.Jobs, RescueAfter: c.RescueAfter, Log: c.QueueLog, Job: w.runJob, Source: w.read, Duties: duties})
}
