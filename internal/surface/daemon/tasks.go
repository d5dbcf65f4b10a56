package daemon

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

const findMindsEvery = 2 * time.Second

// keepAll runs the tasks of every Mind in a SQLite file, and of each that is made later, until ctx ends.
func (d *daemon) keepAll(ctx context.Context, o app.WorkerOptions) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	kept := map[string]bool{}
	routine{name: "listing the Minds", do: func(ctx context.Context) (time.Duration, error) {
		names, err := d.app.Minds(ctx)
		for _, name := range names {
			if kept[name] {
				continue
			}
			a, err := d.app.Beside(ctx, name)
			if err != nil {
				return findMindsEvery, err
			}
			kept[name] = true
			d.keep(ctx, a, o, &tasks)
		}
		return findMindsEvery, err
	}}.run(ctx, d.log)
}

// logFor names a Mind, unless it is the one in the file that the process was started on.
func (d *daemon) logFor(mind string) *slog.Logger {
	if mind == d.app.MindName() && !d.app.Postgres() {
		return d.log
	}
	return d.log.With("mind", mind)
}

// keep starts one Mind's sources, jobs and tasks.
func (d *daemon) keep(ctx context.Context, a *app.App, o app.WorkerOptions, running *sync.WaitGroup) {
	const restartJobsAfter = 5 * time.Second
	log, changes, reader := d.logFor(a.MindName()), new(Changes), a
	if o.WithLLM {
		reader = a.Distilling("")
	}
	running.Go(func() { newSchedule(reader, log, changes, &d.tally).run(ctx) })
	routines := []routine{{name: "working the job queue", do: func(ctx context.Context) (time.Duration, error) {
		return restartJobsAfter, a.Serve(ctx, func(w app.Worked) { logJobs(log, w) })
	}}}
	for _, task := range app.Tasks {
		if o.WithLLM || !task.NeedsModel {
			do := func(ctx context.Context) (time.Duration, error) { return task.Do(ctx, a, o) }
			routines = append(routines, routine{name: task.Name, do: do, on: changes, rest: task.Rest})
		}
	}
	for _, r := range routines {
		running.Go(func() { r.run(ctx, log) })
	}
}

// logJobs logs no causes, since a model's answer may quote an item.
func logJobs(log *slog.Logger, w app.Worked) {
	if len(w.Errors) > 0 {
		log.Warn("a job failed; `jobs` says why", "done", w.Done, "waiting", w.Waiting, "parked", w.Parked)
	} else if w.Waiting == 0 {
		log.Info("jobs done", "done", w.Done, "parked", w.Parked)
	}
}

// A routine is done at the start and then again and again, whether or not it failed.
type routine struct {
	name string
	do   func(context.Context) (next time.Duration, err error)
	on   *Changes      // if set, it is also done after a change,
	rest time.Duration // but never sooner than this after the last time
}

func (r routine) run(ctx context.Context, log *slog.Logger) {
	trouble := trouble{log: log, what: r.name}
	for ctx.Err() == nil {
		var changed <-chan struct{}
		if r.on != nil {
			changed = r.on.Next()
		}
		next := time.Minute // after a panic
		err := safely(func() (err error) {
			next, err = r.do(ctx)
			return err
		})
		if ctx.Err() == nil {
			trouble.note(err)
		}
		wait(ctx, r.rest, nil)
		wait(ctx, next-r.rest, changed)
	}
}

// wait returns after d, or sooner if ctx ends or wake, which may be nil, is ready.
func wait(ctx context.Context, d time.Duration, wake <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(d):
	}
}
