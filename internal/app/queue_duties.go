package app

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// Each duty is done after a change to the Mind, and otherwise after one of these.
const (
	replanAfter       = 5 * time.Second // while a source that is due has not been read
	deliverHeldAfter  = 30 * time.Second
	deliverQuietAfter = 5 * time.Minute // time alone can open an alert, or bring the brief
	idleDutyAfter     = time.Hour

	startHandsRest = 5 * time.Second // at the least between two times, however much changes
	judgingRest    = time.Second
)

// plan offers a Mind's sources that are due.
func (w *worker) plan(ctx context.Context, mind string) error {
	a, err := w.home.Beside(ctx, mind)
	if err != nil {
		return err
	}
	return a.store.Write(ctx, a.now(), func(tx *store.Tx) error {
		sources, err := sourceShelf.All(tx)
		if err != nil {
			return err
		}
		wait := idleDutyAfter
		for _, s := range sources {
			if s.dueAt(tx.Now) {
				if err := sourceShelf.OfferSource(tx, strings.ToLower(s.Name)); err != nil {
					return err
				}
				wait = min(wait, replanAfter)
			} else if !s.Paused && !s.Gone {
				wait = min(wait, max(s.Due.Sub(tx.Now), s.NotBefore.Sub(tx.Now)))
			}
		}
		return tx.DutyDone(store.Planning, tx.Counters(), tx.Now, tx.Now.Add(wait))
	})
}

func (s storedSource) dueAt(now time.Time) bool {
	return !s.Paused && !s.Gone && !s.Due.After(now) && !s.NotBefore.After(now)
}

// read reads a source that was offered, if it is still due.
func (w *worker) read(ctx context.Context, mind string, number int64) (wait time.Duration, err error) {
	a, err := w.home.Beside(ctx, mind)
	if err != nil {
		return 0, err
	}
	s, err := read(ctx, a, func(tx *store.Tx) (*storedSource, error) { return sourceShelf.Numbered(tx, number) })
	if s == nil || !s.dueAt(a.now()) {
		return 0, err
	}
	synced, err := a.syncAlone(ctx, s.Name, false)
	if errors.Is(err, store.ErrLocked) {
		return busyWait, nil
	}
	if err == nil {
		w.Synced(mind, synced)
	}
	return 0, err
}

// SyncSource reads what is new in a source, on PostgreSQL after any other process that is reading it.
// The source's own failure is in the result, and the error is for the store's.
func (a *App) SyncSource(ctx context.Context, name string) (Synced, error) {
	return a.syncAlone(ctx, name, true)
}

func (a *App) syncAlone(ctx context.Context, name string, wait bool) (Synced, error) {
	lock, err := a.store.LockSource(ctx, strings.ToLower(name), wait)
	if err != nil {
		return Synced{Ingested: NothingIngested()}, err
	}
	defer lock.Release()
	ctx, cancel := lock.While(ctx)
	defer cancel()
	synced, err := a.syncSource(ctx, name)
	if err != nil && lock.Lost() {
		err = errLockLost
	}
	return synced, err
}

var errLockLost = fault.Failed("the connection to PostgreSQL was lost", "try again, and it carries on from where it stopped")

// recurring makes a duty of do, which says how long the Mind can then be left if it does not change.
func (w *worker) recurring(duty store.Duty, rest time.Duration, do func(context.Context, *App) (time.Duration, error)) func(context.Context, string) error {
	return func(ctx context.Context, mind string) error {
		a, err := w.home.Beside(ctx, mind)
		if err != nil {
			return err
		}
		seen, err := read(ctx, a, func(tx *store.Tx) (store.Counters, error) { return tx.Counters(), nil })
		if err != nil {
			return err
		}
		wait, err := do(ctx, a)
		if err != nil {
			return err
		}
		return a.store.Write(ctx, a.now(), func(tx *store.Tx) error { return tx.DutyDone(duty, seen, tx.Now.Add(rest), tx.Now.Add(wait)) })
	}
}

func (w *worker) deliver(ctx context.Context, a *App) (time.Duration, error) {
	if channels, err := read(ctx, a, channelShelf.All); len(channels) == 0 {
		return idleDutyAfter, err
	}
	delivered, err := a.Deliver(ctx)
	if w.Delivered(a.MindName(), delivered); delivered.Held > 0 {
		return deliverHeldAfter, err
	}
	return deliverQuietAfter, err
}

// judge looks again before long, since the models may be fetched without any change to the Mind.
func (w *worker) judge(ctx context.Context, a *App) (time.Duration, error) {
	return deliverQuietAfter, a.NoticeInBackground(ctx, w.Log.With("mind", a.MindName()))
}

func (w *worker) startHands(ctx context.Context, a *App) (time.Duration, error) {
	started, err := a.StartDueHands(ctx)
	if err == nil && started > 0 {
		w.Log.Info("started Hands", "mind", a.MindName(), "hands", started)
	}
	return idleDutyAfter, err
}
