package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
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
	unlike := !it.Event.Cancelled && !it.Event.StartsWith(old.Event) && !english.NamesTitle(old.Title, it.Title) && !english.NamesTitle(it.Title, old.Title)
	if own != nil || mayBeAccident && unlike {
		it.Identity, old = apart, own
	}
	return old, err
}

// calendarRecords has the identities of the coming events that each calendar had when it was last read whole.
// It goes by where the calendar is, and outlasts its source, so that a name makes no difference.
const calendarRecords store.RecordSet[[]string] = store.Local + "calendar_events"

func calendarID(s source.Spec) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(s.User+" "+s.Location)))
}

func comingEvents(tx *store.Tx) ([]item.Item, error) {
	return tx.EventsAround(tx.Now, tx.Now.AddDate(100, 0, 0), tx.Now)
}

// cancelDeleted stores as cancelled the coming events that the calendar had, and no longer has.
func (r *sourceRead) cancelDeleted(ctx context.Context, total *Ingested) error {
	if _, unsure := r.unread.Load(""); unsure {
		return nil
	}
	var deleted []item.Item
	kept, err := read(ctx, r.App, func(tx *store.Tx) (kept []string, err error) {
		kept, deleted, err = r.compareEvents(tx)
		return kept, err
	})
	if err != nil {
		return err
	}
	spec := r.Spec
	spec.Location = cmp.Or(r.moved, spec.Location)
	more, err := r.runIngest(ctx, ingestOptions{streaming: true}, func(yield func(work) bool) {
		yield(work{
			parse: func() format.Result { return format.Result{Items: deleted} },
			mark:  func(tx *store.Tx) error { return calendarRecords.Put(tx, store.Tag{ID: calendarID(spec)}, kept) },
		})
	})
	total.Add(more)
	return err
}

func (r *sourceRead) compareEvents(tx *store.Tx) (kept []string, deleted []item.Item, err error) {
	coming, err := comingEvents(tx)
	if err != nil {
		return nil, nil, err
	}
	listed, err := calendarRecords.Get(tx, calendarID(r.Spec))
	had, stillOn := map[string]bool{}, map[string]bool{}
	if listed != nil {
		for _, identity := range *listed {
			had[identity] = true
		}
	}
	occasion := func(it item.Item) string { return fmt.Sprint(it.Title, it.Time.Unix()) }
	for _, it := range coming {
		stillOn[occasion(it)] = stillOn[occasion(it)] || r.eventsGiven[it.Identity]
	}
	for _, it := range coming {
		// A store from before the lists has only the names of sources to go by.
		wasHere := had[it.Identity] || listed == nil && r.cursor != nil && it.Source == r.Name
		_, unread := r.unread.Load(it.Identity)
		switch {
		case r.eventsGiven[it.Identity], wasHere && (unread || stillOn[occasion(it)]): // some programs make new UIDs for each export
			kept = append(kept, it.Identity)
		case wasHere && !it.Event.Cancelled:
			it.Event.ByMail = false
			deleted = append(deleted, it.Cancelled())
		}
	}
	return kept, deleted, err
}
