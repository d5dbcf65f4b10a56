package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/config"
	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// state loads the Mind as of the App's moment.
func (a *App) state(tx *store.Tx) (mind.State, error) {
	settings, err := tx.Settings()
	if err != nil {
		return mind.State{}, err
	}
	var v veil
	if a.origin.Kind == mind.Agent {
		v = veilIn(settings)
	}
	if !a.asOf.IsZero() {
		return pastState(tx, a.asOf, v, config.Values(settings).Intervals())
	}
	present, err := a.snapshot(tx, settings)
	if err != nil {
		return mind.State{}, err
	}
	s := present.behind(v)
	s.Now = tx.Now
	if s.Outages, err = outages(tx, a.holder != nil); v.drawn {
		for i := range s.Outages {
			s.Outages[i].Cause = "" // it may repeat what a server said
		}
	}
	return s, err
}

func pastState(tx *store.Tx, at time.Time, v veil, intervals mind.Intervals) (mind.State, error) {
	entries, err := tx.EntriesAsOf(at)
	if err != nil {
		return mind.State{}, err
	}
	entries = slices.DeleteFunc(entries, func(e mind.Entry) bool { return e.Status == mind.Undone })
	evidence, err := tx.EvidenceAsOf(at)
	return mind.NewState(tx.Now, v.entries(entries), v.evidence(evidence), intervals), err
}

// survey reads the Mind for an answer that speaks of alerts, so for the operator it first tests the file tripwires.
func survey[T any](ctx context.Context, a *App, do func(*store.Tx, mind.State) (T, error)) (result T, err error) {
	if a.asOf.IsZero() && a.holder == nil {
		if _, err := a.Check(ctx, ""); err != nil {
			return result, err
		}
	}
	return read(ctx, a, func(tx *store.Tx) (T, error) {
		s, err := a.state(tx)
		if err != nil {
			return result, err
		}
		return do(tx, s)
	})
}

// Version returns a value that changes whenever the Mind does.
func (a *App) Version(ctx context.Context) (string, error) {
	return read(ctx, a, func(tx *store.Tx) (string, error) { return fmt.Sprint(tx.Counters()), nil })
}
