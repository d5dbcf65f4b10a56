package app

import (
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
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
	return removed, redactDistillations(tx, gone)
}

// purged returns a history without its quotes from gone items, or what a model
// wrote from them. If that is the entry as it stands, nothing is left.
func purged(history []mind.Revision, gone func(item int64) bool) (kept []mind.Revision, changed bool) {
	// A model's revision keeps the fields that it does not give, so it is drawn from whatever the one before was.
	drawn := false
	for _, r := range history {
		if drawn = byModel(r.Entry) && (drawn || gone(r.Entry.Origin.Item)); !drawn {
			kept = append(kept, r)
		}
	}
	if drawn {
		return nil, true
	}
	changed = len(kept) < len(history)
	lostAnswers := map[string]bool{}
	for i := range kept {
		r := &kept[i]
		if gone(r.Origin.Item) && r.Origin.Kind == mind.Model {
			r.Reason = ""
			if r.Action == mind.Answer {
				lostAnswers[r.Entry.Answer] = true
			}
		}
		if lostAnswers[r.Entry.Answer] {
			r.Entry.Answer = "(drawn from an item that has been forgotten)"
		}
		for _, origin := range []*mind.Origin{&r.Origin, &r.Entry.Origin} {
			if gone(origin.Item) {
				origin.Item, origin.Quote, changed = 0, "", true
			}
		}
	}
	return kept, changed
}
