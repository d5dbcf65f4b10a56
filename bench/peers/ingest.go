package main

import (
	"context"
	"fmt"

	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

// The readers of mail.
const (
	plain     = "Mindful Harness"
	believing = "Mindful Harness, 1,000 beliefs"
	floor     = "Bare FTS5"
	notmuch   = "`notmuch new`"
)

// A trial is one reader on one mailbox.
type trial struct {
	reader string
	items  int
}

func (b *bench) mbox(items int) string  { return b.Path("%d.mbox", items) }
func (b *bench) state(items int) string { return b.Path("%d.db", items) }

// ingestAll takes the readers in turn, so that a busy machine slows them alike.
func (b *bench) ingestAll(ctx context.Context, items int) error {
	if _, err := corpus.WriteFile(b.mbox(items), corpus.Mbox, seed, corpus.Size{Messages: items}); err != nil {
		return err
	}
	for round := range b.runs {
		repeated := round == 0 || items == b.small
		for _, r := range []struct {
			name   string
			wanted bool
			read   func(context.Context, int) (measure.Cost, error)
		}{
			{floor, repeated && b.has("floor"), b.floor},
			{plain, repeated, b.plain},
			{believing, repeated && b.has("beliefs"), b.believing},
			{notmuch, round == 0 && items == b.small && b.has("notmuch"), b.notmuch},
		} {
			if !r.wanted {
				continue
			}
			cost, err := r.read(ctx, items)
			if err != nil {
				return err
			}
			b.ingests[trial{r.name, items}] = append(b.ingests[trial{r.name, items}], cost)
		}
	}
	return nil
}

func (b *bench) plain(ctx context.Context, items int) (measure.Cost, error) {
	if err := rig.Remove(b.state(items)); err != nil {
		return measure.Cost{}, err
	}
	read, err := b.Ingest(ctx, b.state(items), b.mbox(items), items)
	return read.Cost, err
}

func (b *bench) believing(ctx context.Context, items int) (measure.Cost, error) {
	state := b.Path("%d-beliefs.db", items)
	if err := b.holdBeliefs(ctx, state); err != nil {
		return measure.Cost{}, err
	}
	read, err := b.Ingest(ctx, state, b.mbox(items), items)
	if err == nil && len(b.ingests[trial{believing, items}]) == 0 {
		fmt.Printf("In %d messages: %d trips, and related passages for %d beliefs\n", items, read.Trips, len(read.Related))
	}
	return read.Cost, err
}
