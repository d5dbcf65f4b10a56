package app

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/store"
)

func (a *App) runHand(ctx context.Context, j job) error { return nil }

// startDueHands starts, within the budget, a Hand for each thing that calls for one.
func (a *App) startDueHands(tx *store.Tx) (started int, err error) { return 0, nil }
