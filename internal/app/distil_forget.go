package app

import (
	"encoding/json"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// redactDistillations removes a model's remarks on other items, if it had a gone item before it when it wrote them.
func redactDistillations(tx *store.Tx, gone map[int64]bool) error {
	sawGone := func(beside []int64) bool { return slices.ContainsFunc(beside, func(id int64) bool { return gone[id] }) }
	records, err := distillations.All(tx)
	if err != nil {
		return err
	}
	for _, d := range records {
		if sawGone(d.Beside) {
			if err := distillations.Put(tx, store.Tag{ID: versionID(d.Item, d.Version), Item: d.Item}, d.redacted()); err != nil {
				return err
			}
		}
	}
	places, err := bookmarks.All(tx)
	for _, b := range places {
		if err == nil && sawGone(b.Beside) {
			err = bookmarks.Delete(tx, b.tag().ID)
		}
	}
	return err
}

func (d Distillation) redacted() Distillation {
	d.Redacted, d.Framework, d.PathWhy, d.Beside = true, "", "", nil
	d.BlindSpots, d.Distinctions, d.Applied, d.Rejections = []string{}, []distill.Distinction{}, []Effect{}, []distill.Rejection{}
	return d
}

// renumberDistillation moves a record to the ids and keys that its items and entries have in this Mind.
func (m *merge) renumberDistillation(r *archive.Record) bool {
	var d Distillation
	if json.Unmarshal(r.Body, &d) != nil {
		return false
	}
	for i, id := range d.Beside {
		d.Beside[i] = m.items[id]
	}
	for i, effect := range d.Applied {
		if key := m.keys[effect.Key]; key != "" {
			d.Applied[i].Key = key
		}
	}
	if d.Item = r.Item; slices.Contains(d.Beside, 0) {
		d = d.redacted()
	}
	var err error
	r.ID = versionID(d.Item, d.Version)
	r.Body, err = json.Marshal(d)
	return err == nil
}
