package app

import (
	"context"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const (
	shortestPause = 30 * time.Second
	longestPause  = 30 * time.Minute
)

// Serve runs jobs as they fall due, until ctx ends or the store fails. While the
// provider is failing or a cap is reached, it pauses for longer and longer.
// After each job it calls progress, which may be nil.
func (a *App) Serve(ctx context.Context, progress func(Worked)) error {
	if err := a.needs(Operator, "run a worker"); err != nil {
		return err
	}
	return serveShifts(ctx, func() *shift { return a.newShift(store.Round{DueOnly: true}, progress) })
}

func serveShifts(ctx context.Context, next func() *shift) error {
	var pause time.Duration
	for {
		w := next()
		if err := w.work(ctx); err != nil && ctx.Err() == nil {
			return err
		}
		if w.Done > 0 {
			pause = 0
		}
		wait := lookEvery
		if w.halted != nil {
			pause = min(max(2*pause, shortestPause), longestPause)
			wait = max(pause, llm.RetryAfter(w.halted))
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
	}
}
