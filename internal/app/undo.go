package app

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// An Undone says what Undo reversed, and how the entry stands now.
type Undone struct {
	Entry
	Undid string `json:"undid"` // an action, or "judge"
}

// Undo reverses the latest change that has not been reversed. Both stay in history.
func (a *App) Undo(ctx context.Context) (Undone, error) { return a.undo(ctx, nil) }

// UndoChange is Undo, but only while the latest change is the one that LastChange named.
func (a *App) UndoChange(ctx context.Context, change int64) (Undone, error) {
	return a.undo(ctx, &change)
}

// LastChange names the change that Undo would reverse, or gives 0.
func (a *App) LastChange(ctx context.Context) (int64, error) {
	return read(ctx, a, func(tx *store.Tx) (int64, error) {
		last, err := lastChange(tx)
		return last.seq, err
	})
}

// An undoable is a revision, or a judgement that came after it.
type undoable struct {
	seq       int64
	revision  *mind.Revision
	judgement *mind.Evidence
}

func (u undoable) by() mind.Origin {
	if u.judgement != nil {
		return u.judgement.Judge
	}
	return u.revision.Origin
}

func lastChange(tx *store.Tx) (last undoable, err error) {
	if last.revision, err = tx.LastUndoable(); err != nil {
		return last, err
	}
	var after mind.Mark
	if r := last.revision; r != nil {
		last.seq, after = r.Seq, mind.Mark{Seq: r.Seq + int64(r.Carried), At: r.At}
	}
	if last.judgement, err = tx.LastJudgement(after); last.judgement != nil {
		last.seq = last.judgement.Seq
	}
	return last, err
}

func (a *App) undo(ctx context.Context, only *int64) (Undone, error) {
	if err := a.caller.Needs(UndoOwn); err != nil {
		return Undone{}, err
	}
	return write(ctx, a, func(tx *store.Tx) (Undone, error) {
		last, err := lastChange(tx)
		switch {
		case err != nil:
			return Undone{}, err
		case only != nil && *only != last.seq:
			return Undone{}, fault.Stale("the Mind", "only the latest change can be undone, and only once")
		case last.seq != 0 && !a.caller.Can(UndoOthers) && !a.caller.made(last.by()):
			return Undone{}, fault.Refused("the latest change is someone else's, and only an admin can undo that", "revise the entry instead")
		case last.judgement != nil:
			return undoJudgement(tx, *last.judgement)
		case last.revision == nil:
			return Undone{}, fault.Failed("there is nothing to undo", "it reverses changes to entries and judgements")
		}
		return a.undoRevision(tx, *last.revision)
	})
}

func undoJudgement(tx *store.Tx, judgement mind.Evidence) (Undone, error) {
	e, err := liveEntry(tx, judgement.Key)
	if err != nil {
		return Undone{}, err
	}
	if err := tx.RemoveEvidence(judgement); err != nil {
		return Undone{}, err
	}
	overruled, err := tx.Verdict(e.Key, judgement.Item)
	if err == nil && overruled != nil && overruled.Label == mind.Challenged {
		err = raise(tx, *overruled)
	}
	if err != nil {
		return Undone{}, err
	}
	return Undone{Entry: view(e, tx.Now), Undid: "judge"}, rewatch(tx, e, nil)
}

func (a *App) undoRevision(tx *store.Tx, last mind.Revision) (Undone, error) {
	history, err := tx.Revisions(last.Entry.Key)
	if err != nil {
		return Undone{}, err
	}
	change := mind.Change{Action: mind.Undo, Key: last.Entry.Key, Origin: a.caller.Origin, Undoes: last.Seq}
	for _, r := range history {
		if r.Seq < last.Seq {
			change.Restore = &r.Entry
		}
	}
	changed, err := a.apply(tx, change, Seeing(), nil)
	return Undone{Entry: changed.Entry, Undid: string(last.Action)}, err
}
