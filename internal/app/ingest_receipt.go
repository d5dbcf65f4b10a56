package app

import (
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// A Receipt is what batches have stored, with what the report needs beyond its JSON.
type Receipt struct {
	Ingested
	Events []int64 `json:"events,omitempty"` // the items in Tripped that are calendar events
}

// ReceiptFor returns the receipt for one batch.
func ReceiptFor(stored Ingested) Receipt {
	r := Receipt{Ingested: stored}
	for _, ev := range stored.Tripped {
		if ev.OfEvent {
			r.Events = append(r.Events, ev.Item)
		}
	}
	return r
}

// Include counts in a later batch.
func (r *Receipt) Include(later Receipt) {
	later.Tripped = slices.DeleteFunc(later.Tripped, func(ev mind.Evidence) bool {
		return slices.ContainsFunc(r.Tripped, func(told mind.Evidence) bool { return told.Key == ev.Key })
	})
	r.Add(later.Ingested)
	r.Events, r.Queued = append(r.Events, later.Events...), r.Queued+later.Queued
	if later.LastItem != 0 {
		r.LastItem = later.LastItem
	}
}

// Stored returns what one ingest of all the batches would have.
func (r Receipt) Stored() Ingested {
	for i, ev := range r.Tripped {
		r.Tripped[i].OfEvent = slices.Contains(r.Events, ev.Item)
	}
	return r.Ingested
}
