package app

import (
	"context"
	"maps"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/mind"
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
		if r.stored = nil; tx.Counters().Watch != r.standing.Load().version {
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
			total.note(w)
			if done++; done%glanceEvery == 0 && r.store.Contended() {
				break
			}
		}
		added, err := total.record(tx, found)
		if err != nil {
			return total, err
		}
		if err := r.queue(tx, &total, r.stored, added, last && done == len(batch) && total.Alone() && !r.streaming); err != nil {
			return total, err
		}
		if err := mark(tx); err != nil {
			return total, err
		}
		return total, r.noticer.save(tx)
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
		it, carried, err := carryEvent(tx, m.Item)
		if err != nil {
			return err
		}
		if m.Item = it; carried {
			m = r.standing.Load().match(it)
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
		m.findings = s.match(m.Item).findings // an entry changed while this item was on its way
	}
	if err := r.noticer.add(tx, m, comparison); err != nil {
		return err
	}
	if r.distiller != nil {
		r.stored = append(r.stored, m.Item)
	}
	evidence := asEvidence(m.findings, m.ID)
	for i, ev := range evidence {
		evidence[i] = foundIn(ev, m.Item, tx.Now)
	}
	if outcome == store.Added {
		total.Added++
	} else {
		total.Updated++
		if err := withdraw(tx, m.ID, evidence, found); err != nil {
			return err
		}
	}
	for _, ev := range evidence {
		found[ev.Key] = append(found[ev.Key], ev)
	}
	return nil
}

// withdraw drops the evidence, stored or still to be, that an item's new version no longer gives.
func withdraw(tx *store.Tx, id int64, current []mind.Evidence, pending map[string][]mind.Evidence) error {
	for key := range pending {
		pending[key] = slices.DeleteFunc(pending[key], func(ev mind.Evidence) bool { return ev.Item == id })
	}
	stored, err := tx.EvidenceFromItem(id)
	if err != nil {
		return err
	}
	for _, old := range stored {
		e, err := liveEntry(tx, old.Key)
		if err != nil {
			return err
		}
		still := without(current, func(ev mind.Evidence) bool { return ev.Key != e.Key })
		if err := tx.RemoveEvidence(outdated(e, []mind.Evidence{old}, still)...); err != nil {
			return err
		}
	}
	return nil
}

func (in *Ingested) note(w *work) {
	in.Bytes += w.progress
	if w.err != nil {
		if in.Failed++; len(in.Errors) < problemsListed {
			in.Errors = append(in.Errors, w.err.Error())
		}
	}
	for _, warning := range w.warnings {
		if len(in.Warnings) < problemsListed {
			in.Warnings = append(in.Warnings, warning.Error())
		}
	}
}

func (in *Ingested) record(tx *store.Tx, found map[string][]mind.Evidence) (all []mind.Evidence, err error) {
	for _, key := range slices.Sorted(maps.Keys(found)) {
		e, err := liveEntry(tx, key) // read afresh: it may have been answered during the ingest
		if err != nil {
			return nil, err
		}
		added, err := record(tx, e, found[key])
		if err != nil {
			return nil, err
		}
		all = append(all, added...)
		for _, ev := range added {
			if ev.Label != mind.Tripped {
				if !slices.Contains(in.Related, key) {
					in.Related = append(in.Related, key)
				}
			} else if in.Trips++; !slices.ContainsFunc(in.Tripped, func(told mind.Evidence) bool { return told.Key == key }) {
				in.Tripped = append(in.Tripped, ev)
			}
		}
	}
	return all, nil
}
