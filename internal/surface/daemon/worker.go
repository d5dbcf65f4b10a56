package daemon

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Work works the queue of every Mind in PostgreSQL until ctx ends, which is no error.
// Of the options, it takes WithLLM, Crew and Log.
func Work(ctx context.Context, a *app.App, o Options) error {
	if !a.Postgres() {
		return fault.Invalid("a worker is for PostgreSQL, and this Mind is in a SQLite file", "run `serve`, which does this work there")
	}
	o.Log.Info("started", "jobs", o.Crew.Jobs, "with_llm", o.WithLLM)
	defer o.Log.Info("stopped")
	return (&daemon{app: a, log: o.Log}).work(ctx, o)
}

// work does the process's share of what is not HTTP.
func (d *daemon) work(ctx context.Context, o Options) error {
	switch {
	case o.NoWork:
	case d.app.Postgres():
		crew := o.Crew
		crew.WithLLM, crew.Synced, crew.Delivered = o.WithLLM, d.synced, d.delivered
		crew.Log, crew.QueueLog = d.log, slog.New(sparing{d.log.Handler(), new(sync.Map)})
		return d.app.WorkQueue(ctx, crew)
	default:
		d.keepAll(ctx, o.WithLLM)
	}
	return nil
}

func (d *daemon) synced(mind string, s app.Synced) {
	log := d.log.With("mind", mind, "source", s.Source)
	logRead(log, s)
	if d.tally.syncs.Add(1); s.Failure != "" {
		d.tally.failedSyncs.Add(1)
		log.Warn("reading failed", "cause", s.Failure)
	}
}

func (d *daemon) delivered(mind string, delivered app.Delivered) {
	log := d.log.With("mind", mind)
	if err := noteDelivered(log, &d.tally, delivered); err != nil {
		log.Warn("delivering failed", "cause", err)
	}
}

const repeatAfter = 10 * time.Second

// sparing is for the queue's log. While the database is away, every part of
// River says so twice a second, and while all is well it reports its rounds.
type sparing struct {
	slog.Handler
	last *sync.Map // by message
}

func (s sparing) Handle(ctx context.Context, r slog.Record) error {
	if last, said := s.last.Load(r.Message); r.Level < slog.LevelWarn || said && r.Time.Sub(last.(time.Time)) < repeatAfter {
		return nil
	}
	s.last.Store(r.Message, r.Time)
	return s.Handler.Handle(ctx, r)
}
