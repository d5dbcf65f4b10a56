package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivertype"
)

const (
	tickEvery     = time.Second
	retryAfter    = 2 * time.Second // a failure of the store
	dutiesAtOnce  = 4
	sourcesAtOnce = 8
)

// A Crew is what one process does with the queue. A function that returns a wait is called again after it.
type Crew struct {
	Jobs        int           // at a time
	RescueAfter time.Duration // the work of a process that has died is handed out again
	Log         *slog.Logger

	Job    func(ctx context.Context, mind string, id int64) (wait time.Duration, err error)
	Source func(ctx context.Context, mind string, number int64) (wait time.Duration, err error)
	Duties map[Duty]func(ctx context.Context, mind string) error
}

// Work works the queue for all Minds until ctx ends. Once it has begun, it outlasts any failure of the database.
func (s *Store) Work(ctx context.Context, c Crew) error {
	config := &river.Config{
		Logger: c.Log, Workers: river.NewWorkers(), MaxAttempts: mostAttempts, RetryPolicy: steadily{},
		// The cooldown is a gap between one job and the next.
		PollOnly: true, FetchPollInterval: 500 * time.Millisecond, FetchCooldown: 2 * time.Millisecond,
		// River rescues only what has timed out, but see handle.
		JobTimeout: c.RescueAfter, RescueStuckJobsAfter: c.RescueAfter, JobStuckThreshold: 24 * time.Hour,
		CompletedJobRetentionPeriod: time.Minute,
		Queues: map[string]river.QueueConfig{
			modelQueue: {MaxWorkers: c.Jobs}, sourceQueue: {MaxWorkers: sourcesAtOnce}, tickQueue: {MaxWorkers: 1},
		},
		PeriodicJobs: []*river.PeriodicJob{river.NewPeriodicJob(river.PeriodicInterval(tickEvery), func() (river.JobArgs, *river.InsertOpts) {
			// Not unique, or one that died with its worker would hold up all that follow.
			return tickArgs{}, &river.InsertOpts{Queue: tickQueue}
		}, &river.PeriodicJobOpts{RunOnStart: true})},
	}
	for duty := range c.Duties {
		config.Queues[string(duty)] = river.QueueConfig{MaxWorkers: dutiesAtOnce}
	}
	handle(ctx, config, func(ctx context.Context, a modelArgs) (time.Duration, error) { return c.Job(ctx, a.Mind, a.Job) })
	handle(ctx, config, func(ctx context.Context, a sourceArgs) (time.Duration, error) { return c.Source(ctx, a.Mind, a.Source) })
	handle(ctx, config, func(ctx context.Context, a dutyArgs) (time.Duration, error) { return 0, c.Duties[a.Duty](ctx, a.Mind) })
	handle(ctx, config, func(ctx context.Context, _ tickArgs) (time.Duration, error) { return 0, s.explain(s.tick(ctx)) })
	client, err := river.NewClient(riverdatabasesql.New(s.db), config)
	if err == nil {
		err = client.Start(ctx)
	}
	if err == nil {
		<-client.Stopped()
	}
	if errors.Is(err, context.Canceled) { // it was stopped as it began
		return nil
	}
	return s.explain(err)
}

// handle gives do a context that ends with the process, and not at River's timeout. So long work
// is never cut short, and if River hands it out again meanwhile, its lock turns the second worker away.
func handle[T river.JobArgs](process context.Context, config *river.Config, do func(context.Context, T) (time.Duration, error)) {
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, j *river.Job[T]) (err error) {
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(process, cancel)()
		defer func() {
			if cause := recover(); cause != nil { // River would store its words, which may quote an item
				config.Logger.Error("a bug, worth reporting", "in", j.Kind, "panic", fmt.Sprintf("%T", cause))
				err = river.JobSnooze(time.Minute)
			}
		}()
		wait, err := do(ctx, j.Args)
		switch {
		case err != nil && ctx.Err() != nil:
			return river.JobSnooze(0)
		case err != nil:
			config.Logger.Warn("queued work failed, and will be tried again", "kind", j.Kind, "cause", err)
			return errors.New("see the worker's log")
		case wait > 0:
			return river.JobSnooze(wait)
		}
		return nil
	}))
}

// steadily waits a little longer after each attempt, where River's own policy soon waits for hours.
type steadily struct{}

func (steadily) NextRetry(j *rivertype.JobRow) time.Time {
	return time.Now().Add(retryAfter * time.Duration(min(max(j.Attempt, 1), 30)))
}
