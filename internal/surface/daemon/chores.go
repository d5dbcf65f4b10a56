package daemon

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

const (
	checkFilesEvery  = 30 * time.Second
	deliverEvery     = time.Minute
	deliverRest      = 500 * time.Millisecond
	judgeEvery       = time.Minute
	judgeRest        = 500 * time.Millisecond
	startHandsEvery  = time.Minute
	startHandsRest   = 5 * time.Second
	restartJobsAfter = 5 * time.Second
)

// A chore is done at the start and then again and again, whether or not it failed.
type chore struct {
	name  string
	do    func(context.Context) error
	every time.Duration
	on    *Changes      // if set, it is also done after a change,
	rest  time.Duration // but no sooner than this after the last time
}

func (c chore) run(ctx context.Context, log *slog.Logger) {
	trouble := trouble{log: log, what: c.name}
	for ctx.Err() == nil {
		var changed <-chan struct{}
		if c.on != nil {
			changed = c.on.Next()
		}
		if err := safely(func() error { return c.do(ctx) }); ctx.Err() == nil {
			trouble.note(err)
		}
		wait(ctx, c.rest, nil)
		wait(ctx, c.every-c.rest, changed)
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

func (k *keeper) checkFiles(ctx context.Context) error {
	_, err := k.app.Check(ctx, "")
	return err
}

func (k *keeper) deliver(ctx context.Context) error {
	delivered, err := k.app.Deliver(ctx)
	k.tally.held.Add(int64(delivered.Held - k.held))
	k.held = delivered.Held
	return cmp.Or(err, noteDelivered(k.log, k.tally, delivered))
}

// noteDelivered returns the channels' failures.
func noteDelivered(log *slog.Logger, t *tally, delivered app.Delivered) error {
	t.sent.Add(int64(delivered.Sent))
	t.undelivered.Add(int64(len(delivered.Errors)))
	if delivered.Sent > 0 {
		log.Info("delivered", "sent", delivered.Sent)
	}
	if len(delivered.Errors) > 0 {
		return errors.New(strings.Join(delivered.Errors, "; "))
	}
	return nil
}

// judge changes the Mind as it works, and so comes round again until nothing is left.
func (k *keeper) judge(ctx context.Context) error { return k.app.NoticeInBackground(ctx, k.log) }

// workJobs logs no causes, since a model's answer may quote an item.
func (k *keeper) workJobs(ctx context.Context) error {
	return k.app.Serve(ctx, func(w app.Worked) {
		if len(w.Errors) > 0 {
			k.log.Warn("a job failed; `jobs` says why", "done", w.Done, "waiting", w.Waiting, "parked", w.Parked)
		} else if w.Waiting == 0 {
			k.log.Info("jobs done", "done", w.Done, "parked", w.Parked)
		}
	})
}

func (k *keeper) startHands(ctx context.Context) error {
	started, err := k.app.StartDueHands(ctx)
	if err == nil && started > 0 {
		k.log.Info("started Hands", "hands", started)
	}
	return err
}
