package app

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/store"
)

func (a *App) distil(ctx context.Context, j job) error { return nil }

// distilled reports whether that version of an item has been distilled.
func distilled(tx *store.Tx, item int64, version int) (bool, error) { return false, nil }
