package app

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/app/jobs"
	"github.com/mindful-harness/mindful-harness/internal/core/budget"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const onRequest = "it was asked for by itself"

// Distilling returns a view whose ingests queue, within the budget, what is
// worth a model's attention. An empty model means the configured one.
func (a *App) Distilling(model string) *App {
	distilling := *a
	distilling.distiller = &model
	return &distilling
}

// queue runs in the transaction that stores the items, so none is stored without its job.
func (r *ingestRun) queue(tx *store.Tx, total *Ingested, stored []item.Item, found []mind.Evidence, alone bool) (err error) {
	if r.distiller == nil || total.LastItem == 0 {
		return nil
	}
	chosen := []budget.Choice{{Item: total.LastItem, Why: onRequest, Urgent: true}}
	if !alone {
		s, err := r.state(tx)
		if err != nil {
			return err
		}
		chosen = budget.Choose(s, found, stored, budget.Allowance(total.Added+total.Updated)-total.Queued)
	}
	queued, err := enqueueChosen(tx, chosen, *r.distiller)
	total.Queued += queued
	return err
}

func enqueueChosen(tx *store.Tx, chosen []budget.Choice, model string) (queued int, err error) {
	for _, c := range chosen {
		it, err := tx.Item(c.Item)
		if err != nil {
			return queued, err
		}
		done, err := distilled(tx, it.ID, it.Version)
		if err == nil && !done {
			queued++
			err = tx.AddJob(store.Job{Kind: jobs.Distill, Item: it.ID, Version: it.Version, Model: model, Why: c.Why, Urgent: c.Urgent})
		}
		if err != nil {
			return queued, err
		}
	}
	return queued, nil
}

// QueueDistillation queues the named items. With none, it queues those with
// a trip that nobody has answered, and starts the Hands that are due.
func (a *App) QueueDistillation(ctx context.Context, items []string, model string) (int, error) {
	if err := a.mayAsk(model); err != nil {
		return 0, err
	}
	return write(ctx, a, func(tx *store.Tx) (int, error) {
		var chosen []budget.Choice
		for _, ref := range items {
			it, err := findItem(tx, ref)
			if err != nil {
				return 0, err
			}
			chosen = append(chosen, budget.Choice{Item: it.ID, Why: onRequest, Urgent: true})
		}
		if len(items) == 0 {
			var err error
			if chosen, err = a.chooseTripped(tx); err != nil {
				return 0, err
			}
			if _, err := a.startDueHands(tx); err != nil {
				return 0, err
			}
		}
		return enqueueChosen(tx, chosen, model)
	})
}

// chooseTripped leaves related passages to the judge, which reads many in a call.
func (a *App) chooseTripped(tx *store.Tx) ([]budget.Choice, error) {
	s, err := a.state(tx)
	if err != nil {
		return nil, err
	}
	var trips []mind.Evidence
	for _, e := range s.Where(mind.Entry.Watched) {
		evidence, err := tx.Evidence(e.Key)
		if err != nil {
			return nil, err
		}
		for _, ev := range without(evidence, func(ev mind.Evidence) bool { return ev.Item == 0 || ev.Label != mind.Tripped || e.Seen.Covers(ev) }) {
			it, err := tx.Item(ev.Item)
			if err != nil {
				return nil, err
			}
			if done, err := distilled(tx, it.ID, it.Version); err != nil {
				return nil, err
			} else if !done {
				trips = append(trips, ev)
			}
		}
	}
	return budget.Choose(s, trips, nil, 0), nil
}
