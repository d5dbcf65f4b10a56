package app

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// An Undone says what Undo reversed, and how the entry stands now.
type Undone struct {
	Entry
	Undid string `json:"undid"` // an action, or "judge"
}

// Undo reverses the latest change that has not been reversed. Both stay in history.
func (a *App) Undo(ctx context.Context) (Undone, error) {
	if err := a.personOnly("undo a change"); err != nil {
		return Undone{}, err
	}
	return write(ctx, a, func(tx *store.Tx) (Undone, error) {
		last, err := tx.LastUndoable()
		if err != nil {
			return Undone{}, err
		}
		var after int64
		if last != nil {
			after = last.Seq
		}
		judgement, err := tx.LastJudgement(after)
		switch {
		case err != nil:
			return Undone{}, err
		case judgement != nil:
			return undoJudgement(tx, *judgement)
		case last == nil:
			return Undone{}, fault.Failed("there is nothing to undo", "it reverses changes to entries and judgements")
		}
		return a.undoRevision(tx, *last)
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
	return Undone{Entry: view(e, tx.Now), Undid: "judge"}, rewatch(tx, e, nil)
}

func (a *App) undoRevision(tx *store.Tx, last mind.Revision) (Undone, error) {
	history, err := tx.Revisions(last.Entry.Key)
	if err != nil {
		return Undone{}, err
	}
	change := mind.Change{Action: mind.Undo, Key: last.Entry.Key, Origin: a.origin, Undoes: last.Seq}
	for _, r := range history {
		if r.Seq < last.Seq {
			change.Restore = &r.Entry
		}
	}
	changed, err := a.apply(tx, change, nil)
	return Undone{Entry: changed.Entry, Undid: string(last.Action)}, err
}
