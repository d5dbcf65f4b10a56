package daemon

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Work works the queue of every Mind in PostgreSQL until ctx ends, which is no error.
// Of the options, it takes WithLLM, Worker and Log.
func Work(ctx context.Context, a *app.App, o Options) error {
	if !a.Postgres() {
		return fault.Invalid("a worker is for PostgreSQL, and this Mind is in a SQLite file", "run `serve`, which does this work there")
	}
	o.Log.Info("started", "jobs", o.Worker.Jobs, "with_llm", o.WithLLM)
	defer o.Log.Info("stopped")
	return newDaemon(a, o.Log).work(ctx, o)
}

// work does the process's share of what is not HTTP.
func (d *daemon) work(ctx context.Context, o Options) error {
	worker := o.Worker
	worker.WithLLM, worker.Synced, worker.Delivered, worker.Log = o.WithLLM, d.synced, d.delivered, d.logFor
	switch {
	case o.NoWork:
	case d.app.Postgres():
		worker.QueueLog = slog.New(sparing{d.log.Handler(), new(sync.Map)})
		return d.app.WorkQueue(ctx, worker)
	default:
		d.keepAll(ctx, worker)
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

// deliveries are how one Mind's last round went.
type deliveries struct {
	held int
	trouble
}

func (d *daemon) delivered(mind string, delivered app.Delivered) {
	d.mu.Lock()
	defer d.mu.Unlock()
	last := d.deliveries[mind]
	if last == nil {
		last = &deliveries{trouble: trouble{log: d.logFor(mind), what: "delivering"}}
		d.deliveries[mind] = last
	}
	d.tally.held.Add(int64(delivered.Held - last.held))
	d.tally.sent.Add(int64(delivered.Sent))
	d.tally.undelivered.Add(int64(len(delivered.Errors)))
	if last.held = delivered.Held; delivered.Sent > 0 {
		last.log.Info("delivered", "sent", delivered.Sent)
	}
	var failure error
	if len(delivered.Errors) > 0 {
		failure = errors.New(strings.Join(delivered.Errors, "; "))
	}
	last.note(failure)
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
