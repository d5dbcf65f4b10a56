package app

import (
	"context"
	"errors"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const bookmarks store.Shelf[bookmark] = "distillation_parts"

// A bookmark has the parts of a long item that have been paid for.
type bookmark struct {
	Item    int64            `json:"item"`
	Version int              `json:"version"`
	Parts   []distill.Result `json:"parts"`
	Beside  []int64          `json:"beside,omitempty"`
}

func (b bookmark) tag() store.Tag { return store.Tag{ID: versionID(b.Item, b.Version), Item: b.Item} }

var (
	errNothingToDo = errors.New("the item has been forgotten, replaced or distilled")
	errContextGone = fault.Failed("an item that the model was shown has since been forgotten", "`distill` reads this one again")
)

// distil reads an item with a model, and applies what survives.
func (a *App) distil(ctx context.Context, j job) error {
	// Whoever runs the job, it sees the whole Mind and has only a model's rights.
	reader := *a
	reader.origin = mind.Origin{Kind: mind.Model}
	if err := reader.distilOnce(ctx, j); !errors.Is(err, errNothingToDo) {
		return err
	}
	return nil
}

func (a *App) distilOnce(ctx context.Context, j job) error {
	place := bookmark{Item: j.Item, Version: j.Version}
	in, err := read(ctx, a, place.resume)
	if err != nil {
		return err
	}
	record := Distillation{Item: j.Item, Version: j.Version, Title: in.Item.Title, Source: in.Item.Source, Why: j.Why}
	var result distill.Result
	if unreadable := distill.Readable(in.Item); unreadable != nil {
		record.Unread = unreadable.Error()
	} else if result, err = a.runDistiller(ctx, j, in, place); err != nil {
		return err
	}
	early, err := read(ctx, a, func(tx *store.Tx) (map[string]*scan, error) { return scanAhead(tx, result.Proposals) })
	if err != nil {
		return err
	}
	_, err = write(ctx, a, func(tx *store.Tx) (none struct{}, err error) {
		it, err := place.standing(tx)
		if err != nil {
			return none, err
		}
		record.Beside = place.Beside
		if record, err = a.applyDistilled(tx, it, record, result, early); err != nil {
			return none, err
		}
		if err := bookmarks.Delete(tx, place.tag().ID); err != nil {
			return none, err
		}
		return none, distillations.Put(tx, place.tag(), record)
	})
	return err
}

func (a *App) runDistiller(ctx context.Context, j job, in distill.Input, place bookmark) (distill.Result, error) {
	model, err := a.model(ctx, j.Model)
	if err != nil {
		return distill.Result{}, err
	}
	in.Save = func(parts []distill.Result) error {
		place.Parts = parts
		_, err := write(ctx, a, func(tx *store.Tx) (none struct{}, err error) {
			if _, err := place.standing(tx); err != nil {
				return none, err
			}
			return none, bookmarks.Put(tx, place.tag(), place)
		})
		return err
	}
	return distill.Run(ctx, model, in)
}

// resume gathers what the model is to read, and what an earlier try has read already.
func (b *bookmark) resume(tx *store.Tx) (in distill.Input, err error) {
	it, err := b.standing(tx)
	if err != nil {
		return in, err
	}
	if in, b.Beside, err = distilContext(tx, it); err != nil {
		return in, err
	}
	saved, err := bookmarks.Get(tx, b.tag().ID)
	if saved != nil {
		in.Read, b.Beside = saved.Parts, append(b.Beside, saved.Beside...)
	}
	slices.Sort(b.Beside)
	b.Beside = slices.Compact(b.Beside)
	return in, err
}

// standing returns the item, if what a model makes of it may still be stored.
func (b bookmark) standing(tx *store.Tx) (none item.Item, err error) {
	it, err := tx.Item(b.Item)
	if err != nil {
		return none, err
	}
	done, err := distilled(tx, b.Item, b.Version)
	if err != nil {
		return none, err
	}
	if it == nil || it.Version != b.Version || done {
		return none, errNothingToDo
	}
	for _, id := range b.Beside {
		if other, err := tx.Item(id); err != nil {
			return none, err
		} else if other == nil {
			return none, errContextGone
		}
	}
	return *it, nil
}
