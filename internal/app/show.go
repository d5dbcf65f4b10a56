package app

import (
	"context"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/legacy"
	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A Portrait is the whole Mind at one moment.
type Portrait struct {
	Now     time.Time
	Entries []Why        // oldest first
	Alerts  []mind.Alert // the most pressing first
	Vitals  mind.Vitals
}

// Portrait explains every entry, from one snapshot.
func (a *App) Portrait(ctx context.Context) (Portrait, error) {
	return survey(ctx, a, func(tx *store.Tx, s mind.State) (p Portrait, err error) {
		p = Portrait{Now: s.Now, Alerts: s.Alerts(), Entries: make([]Why, len(s.Entries))}
		for i, e := range s.Entries {
			if p.Entries[i], err = a.why(tx, s, e.Key); err != nil {
				return p, err
			}
		}
		p.Vitals, err = a.vitals(tx, s)
		return p, err
	})
}

// Summary returns what is held, in the shape that the Python tool's `show --json` had.
func (a *App) Summary(ctx context.Context) (legacy.Summary, error) {
	return survey(ctx, a, func(tx *store.Tx, s mind.State) (legacy.Summary, error) {
		vitals, err := a.vitals(tx, s)
		return legacy.Summarise(s, vitals), err
	})
}
