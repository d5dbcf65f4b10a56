package app

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// forgetInHands empties each run that drew on a gone item, and removes what it
// proposed and asked. A model may have put the words anywhere, so none of its text is kept.
func forgetInHands(tx *store.Tx, gone map[int64]bool, done *Forgotten) error {
	runs, err := handShelf.All(tx)
	if err != nil {
		return err
	}
	var emptied []handRecord
	for _, r := range runs {
		e, err := tx.Entry(r.Key)
		if err != nil {
			return err
		}
		entryGoes := e != nil && e.Origin.Kind == mind.Model && gone[e.Origin.Item] // and takes the record with it
		if !entryGoes && !slices.ContainsFunc(r.Items, func(id int64) bool { return gone[id] }) {
			continue
		}
		if err := r.emptied().put(tx); err != nil {
			return err
		}
		emptied = append(emptied, r)
	}
	if len(emptied) == 0 {
		return nil
	}
	return removeWritten(tx, done, func(o mind.Origin) bool {
		return slices.ContainsFunc(emptied, func(r handRecord) bool { return o == r.origin() })
	})
}

// emptied keeps only what stops the same cause from starting another run. One that is waiting starts afresh.
func (r handRecord) emptied() handRecord {
	if r.State == HandDone {
		r.State = HandForgotten
	}
	return handRecord{Covers: r.Covers, Hand: Hand{
		HandName: r.HandName, Key: r.Key, Requested: r.Requested, Parent: r.Parent, Depth: r.Depth, Finished: r.Finished, Examined: r.Examined,
	}}
}

// removeWritten goes by origin and not by a run's own lists, since an import can rename entries.
func removeWritten(tx *store.Tx, done *Forgotten, drawn func(mind.Origin) bool) error {
	proposals, err := tx.EvidenceFromItem(0)
	if err != nil {
		return err
	}
	proposals = without(proposals, func(ev mind.Evidence) bool { return !drawn(ev.Judge) })
	done.Evidence += len(proposals)
	if err := tx.RemoveEvidence(proposals...); err != nil {
		return err
	}
	revisions, err := tx.AllRevisions()
	if err != nil {
		return err
	}
	for key, history := range byKey(revisions) {
		kept := without(history, func(r mind.Revision) bool { return drawn(r.Entry.Origin) })
		if len(kept) == len(history) {
			continue
		}
		if drawn(history[len(history)-1].Entry.Origin) {
			kept = nil
			done.Entries++
		}
		if err := tx.RewriteHistory(key, kept); err != nil {
			return err
		}
	}
	return nil
}

// renumberHand mends a run from another Mind, so that forgetting an item here still finds it.
func (m *merge) renumberHand(record *archive.Record) bool {
	var r handRecord
	err := json.Unmarshal(record.Body, &r)
	if err != nil || r.State == HandWaiting { // its job stays behind
		return false
	}
	r.Key = record.Key
	for i, id := range r.Items {
		r.Items[i] = m.items[id]
	}
	for i, p := range r.Proposals {
		r.Proposals[i].Key = cmp.Or(m.keys[p.Key], p.Key)
	}
	for i, q := range r.Questions {
		r.Questions[i].Key = cmp.Or(m.keys[q.Key], q.Key)
	}
	if r.Trail != nil {
		for i, c := range r.Trail.First.Evidence {
			r.Trail.First.Evidence[i].Item = m.items[c.Item]
		}
		for i, c := range r.Trail.Result.Evidence {
			r.Trail.Result.Evidence[i].Item = m.items[c.Item]
		}
	}
	if slices.Contains(r.Items, 0) { // it read what this Mind has forgotten
		err = removeWritten(m.tx, &Forgotten{}, func(o mind.Origin) bool { return o == r.origin() })
		r = r.emptied()
	}
	record.State = r.State
	record.Body, _ = json.Marshal(r) // it was just decoded
	return err == nil
}
