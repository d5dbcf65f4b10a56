package app

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A sourceRead is one read in progress.
type sourceRead struct {
	*App
	openSource
	// unread has the identities of the events that could not be read, and "" if anything else could not.
	unread sync.Map

	// These are settled once the steps have ended.
	failure error
	whole   bool
	moved   string
	closing json.RawMessage
}

func (r *sourceRead) steps(ctx context.Context) <-chan source.Step {
	steps := make(chan source.Step)
	go func() {
		defer close(steps)
		defer func() {
			if cause := recover(); cause != nil {
				r.failure = fault.Failed(fmt.Sprintf("the reader failed with a %T", cause), "please report this as a bug")
			}
		}()
		r.failure = r.Read(ctx, r.cursor, func(step source.Step) bool {
			if r.whole = r.whole || step.Whole; step.Moved != "" {
				r.moved = step.Moved
			}
			if step.Whole { // its cursor must wait for the deletions, or a kill would lose them
				r.closing, step.Cursor = step.Cursor, nil
			}
			select {
			case steps <- step:
				return true
			case <-ctx.Done():
				return false
			}
		})
	}()
	return steps
}

// ingest stores the steps. Most reads find nothing new, and those never start an ingest.
func (r *sourceRead) ingest(ctx context.Context) (Ingested, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	steps, cursor := r.steps(ctx), r.cursor
	for step := range steps {
		if step.Cursor != nil {
			cursor = step.Cursor
		}
		if step.Part != nil {
			step.Cursor = cursor
			return r.runIngest(ctx, nil, func(yield func(work) bool) {
				for more := true; more && yield(r.workFor(step)); {
					step, more = <-steps
				}
			})
		}
	}
	if ctx.Err() != nil || string(cursor) == string(r.cursor) {
		return NothingIngested(), ctx.Err()
	}
	return write(ctx, r.App, func(tx *store.Tx) (Ingested, error) { return NothingIngested(), r.saveCursor(tx, cursor) })
}

func (r *sourceRead) workFor(step source.Step) work {
	w := work{parse: func() format.Result { return format.Result{} }}
	if step.Part != nil {
		w.size, w.parse = step.Part.Size, func() format.Result {
			result := step.Part.Parse()
			if result.Err != nil {
				r.unread.Store(result.Unread, true)
			}
			return result
		}
	}
	if step.Cursor != nil {
		w.mark = func(tx *store.Tx) error { return r.saveCursor(tx, step.Cursor) }
	}
	return w
}

// saveCursor fails if the source has been removed meanwhile, which ends the read.
func (r *sourceRead) saveCursor(tx *store.Tx, cursor json.RawMessage) error {
	if _, err := findSource(tx, r.Name); err != nil {
		return err
	}
	return cursorShelf.Put(tx, store.Tag{ID: strings.ToLower(r.Name)}, cursor)
}
