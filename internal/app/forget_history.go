package app

import (
	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// purgeHistories takes the items' words out of every revision, and counts the entries that go whole.
func purgeHistories(tx *store.Tx, gone map[int64]bool) (removed int, err error) {
	revisions, err := tx.AllRevisions()
	if err != nil {
		return 0, err
	}
	for key, history := range byKey(revisions) {
		kept, changed := purged(history, func(id int64) bool { return gone[id] })
		if !changed {
			continue
		}
		if len(kept) == 0 {
			removed++
		}
		if err := tx.RewriteHistory(key, kept); err != nil {
			return 0, err
		}
	}
	return removed, nil
}

// purged returns a history without its quotes from gone items, or what a model
// wrote from them. If that is the entry as it stands, nothing is left.
func purged(history []mind.Revision, gone func(item int64) bool) (kept []mind.Revision, changed bool) {
	drawn := func(r mind.Revision) bool { return r.Entry.Origin.Kind == mind.Model && gone(r.Entry.Origin.Item) }
	if drawn(history[len(history)-1]) {
		return nil, true
	}
	kept = without(history, drawn)
	changed = len(kept) < len(history)
	for i := range kept {
		r := &kept[i]
		if gone(r.Origin.Item) && r.Origin.Kind == mind.Model {
			r.Reason = ""
		}
		for _, origin := range []*mind.Origin{&r.Origin, &r.Entry.Origin} {
			if gone(origin.Item) {
				origin.Item, origin.Quote, changed = 0, "", true
			}
		}
	}
	return kept, changed
}
