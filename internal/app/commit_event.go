package app

import (
	"github.com/mindful-harness/mindful-harness/internal/item"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// carryEvent adds to a new version of an event what only the stored one can
// tell: that it has moved, and all that a mere notice leaves unsaid. It reports
// whether the item changed, and so must be matched again.
func carryEvent(tx *store.Tx, it item.Item) (item.Item, bool, error) {
	if it.Event == nil {
		return it, false, nil
	}
	old, err := tx.EventByIdentity(it.Identity)
	switch {
	case err != nil || old == nil || old.Digest == it.Digest:
		return it, false, err
	case old.Event.Supersedes(it.Event):
		return *old, true, nil // which the store will find that it knows
	}
	next := it.Event.After(old.Event, tx.Now)
	if it.Event.Amends(old.Event) {
		old.Digest, old.Location = it.Digest, it.Location
		it = *old
	}
	return it.WithEvent(next), true, nil
}
