package main

import (
	"context"
	"errors"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

// checkModels keeps a run with -meaning from measuring words alone.
func checkModels(ctx context.Context, a *app.App) error {
	set, on, err := a.MeaningSet(ctx)
	if err == nil && (!on || !set.Installed()) {
		return errors.New("-meaning needs the local models; leave them on, and run `mindful-harness meaning fetch`")
	}
	return err
}

// ingestAndJudge also lets the local models, if they are in use, read everything.
func ingestAndJudge(ctx context.Context, a *app.App, pattern string) error {
	const ample = 30 * 24 * time.Hour
	if err := ingest(ctx, a, pattern); err != nil {
		return err
	}
	_, err := a.Notice(ctx, app.Noticing{Within: ample})
	return err
}
