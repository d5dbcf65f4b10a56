package app

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const (
	// glanceEvery is how many parts are written between looks for a waiting writer.
	glanceEvery    = 32
	problemsListed = 100
)

// commit writes the batch in one transaction, or only its start if another
// writer is waiting, and returns how many parts it wrote.
func (r *ingestRun) commit(ctx context.Context, batch []*work, last bool) (done int, err error) {
	total, err := write(ctx, r.App, func(tx *store.Tx) (Ingested, error) {
		total, found := r.total, map[string][]mind.Evidence{}
		if r.stored, r.layouts = nil, (layouts{}); tx.Counters().Watch != r.standing.Load().version {
			s, err := loadStanding(tx)
			if err != nil {
				return total, err
			}
			r.standing.Store(s)
		}
		if err := r.noticer.catchUp(tx); err != nil {
			return total, err
		}
		mark := func(*store.Tx) error { return nil }
		for _, w := range batch {
			if w.mark != nil {
				mark = w.mark
			}
			for _, m := range w.items {
				if err := r.put(tx, m, &total, found); err != nil {
					return total, err
				}
			}
			total.Bytes += w.progress
			total.Note(w.outcome)
			if done++; done%glanceEvery == 0 && r.store.Contended() {
				break
			}
		}
		// Shortlists are kept from the last batch, unless anything else has changed the Mind.
		if r.listedAt.Seq != tx.Counters().Seq || r.listedAt.Rewrites != tx.Counters().Rewrites {
			clear(r.shortlists)
		}
		v, err := r.veil(tx)
		if err != nil {
			return total, err
		}
		added, err := total.record(tx, v, r.shortlists, found)
		if err != nil {
			return total, err
		}
		if err := r.queue(tx, &total, r.stored, added, last && done == len(batch) && total.Alone() && !r.streaming); err != nil {
			return total, err
		}
		if err := r.layouts.concord(tx); err != nil {
			return total, err
		}
		if err := mark(tx); err != nil {
			return total, err
		}
		if len(r.noticer.changed) > 0 { // which revises their interests
			clear(r.shortlists)
		}
		err = r.noticer.save(tx)
		r.listedAt = tx.Counters()
		return total, err
	})
	if err == nil {
		r.total = total
	}
	return done, err
}

func (r *ingestRun) put(tx *store.Tx, m matched, total *Ingested, found map[string][]mind.Evidence) error {
	if r.standing.Load().forgotten.covers(m.Item) {
		total.Forgotten++
		return nil
	}
	if m.Event != nil {
		if m.Event.ByMail { // it is counted apart from its message
			defer func(before Ingested) {
				changed := total.Added + total.Updated - before.Added - before.Updated
				*total = before
				total.Invitations += changed
			}(*total)
		}
		it, carried, err := carryEvent(tx, m.Item)
		if err != nil {
			return err
		}
		if m.Item = it; carried {
			m = r.standing.Load().match(it)
		}
		if r.eventsGiven != nil {
			r.eventsGiven[it.Identity] = true
		}
	}
	comparison := r.noticer.compare(m)
	m.Distinction = comparison.Distinction
	outcome, err := tx.PutItem(&m.Item, m.terms)
	if total.LastItem = m.ID; err != nil || outcome == store.Known {
		total.Known++
		return err
	}
	if s := r.standing.Load(); m.against != s {
		m.evidence = s.match(m.Item).evidence // an entry changed while this item was on its way
	}
	if err := r.noticer.add(tx, m, comparison); err != nil {
		return err
	}
	if r.distiller != nil {
		r.stored = append(r.stored, m.Item)
	}
	for i, ev := range m.evidence {
		m.evidence[i] = foundIn(ev, m.Item, tx.Now)
	}
	if outcome == store.Added {
		total.Added++
		r.layouts[m.ID] = m.layout
	} else {
		total.Updated++
		if err := withdraw(tx, m.ID, m.evidence, found); err != nil {
			return err
		}
	}
	for _, ev := range m.evidence {
		found[ev.Key] = append(found[ev.Key], ev)
	}
	return nil
}

// Note counts the problems of one part of the input, and lists the first hundred of each kind.
func (in *Ingested) Note(r format.Result) {
	if r.Junk {
		in.Junk++
	}
	if r.Err != nil {
		if in.Failed++; len(in.Errors) < problemsListed {
			in.Errors = append(in.Errors, r.Err.Error())
		}
	}
	for _, warning := range r.Warnings {
		if len(in.Warnings) < problemsListed {
			in.Warnings = append(in.Warnings, warning.Error())
		}
	}
}
