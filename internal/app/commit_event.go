package app

import (
	"crypto/sha256"
	"fmt"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// carryEvent adds to a new version of an event what only the stored one can
// tell: that it has moved, and all that a mere notice leaves unsaid. It reports
// whether the item changed, and so must be matched again.
func carryEvent(tx *store.Tx, it item.Item) (item.Item, bool, error) {
	if it.Event == nil {
		return it, false, nil
	}
	old, err := earlierVersion(tx, &it)
	switch {
	case err != nil || old == nil || old.Digest == it.Digest:
		return it, false, err
	case old.Event.Supersedes(it.Event):
		return *old, true, nil // which the store will find that it knows
	}
	next := it.Event.After(old.Event, tx.Now)
	if it.Event.Amends(old.Event) {
		old.Digest, old.Location = it.Digest, it.Location
		if it.Event.ByMail {
			old.Source = it.Source // which agents may not be allowed to read
		}
		it = *old
	}
	return it.WithEvent(next), true, nil
}

// earlierVersion returns the stored version of an event, or nil. If another calendar
// has given the same UID to something else, the event gets an identity of its own.
func earlierVersion(tx *store.Tx, it *item.Item) (*item.Item, error) {
	old, err := tx.EventByIdentity(it.Identity)
	if err != nil || old == nil || old.Location == it.Location || old.Digest == it.Digest || it.Event.Partial || it.Event.ByMail {
		return old, err
	}
	apart := fmt.Sprintf("%.16x", sha256.Sum256([]byte(it.Identity+it.Location)))
	own, err := tx.EventByIdentity(apart)
	const shortestUniqueUID = 16
	mayBeAccident := old.Event.Sequence == it.Event.Sequence || len(it.ExternalID) < shortestUniqueUID
	unlike := !it.Event.Cancelled && !it.Event.StartsWith(old.Event) && !watch.NamesEvent(old.Title, it.Title) && !watch.NamesEvent(it.Title, old.Title)
	if own != nil || mayBeAccident && unlike {
		it.Identity, old = apart, own
	}
	return old, err
}
