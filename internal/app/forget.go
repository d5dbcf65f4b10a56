package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A Forgetting names items, by id or external id, or a sender.
type Forgetting struct {
	Items  []string
	Sender string // an address, domain or name
}

// Forgotten says what was removed.
type Forgotten struct {
	Items    int `json:"items"`
	Evidence int `json:"evidence"`
	Entries  int `json:"entries"` // that a model had drawn from the items

	// Documents are the items that were files. Their text is banned, and their paths are not.
	Documents int `json:"documents"`
	// Sender is the address, domain or author that is banned, if any.
	Sender string `json:"sender,omitempty"`
}

// WouldForget counts the items that Forget would remove, by author.
func (a *App) WouldForget(ctx context.Context, f Forgetting) (map[string]int, error) {
	if err := a.needs(Admin, "forget an item"); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) (map[string]int, error) {
		found, err := f.find(tx)
		authors := map[string]int{}
		for _, id := range distinct(found.items) {
			it, err := tx.Item(id)
			if err != nil {
				return nil, err
			}
			authors[it.Author]++
		}
		return authors, err
	})
}

// Forget removes items and the text drawn from them, for good, and keeps them
// from being read again. Repeating it removes nothing, and scrubs the files again.
func (a *App) Forget(ctx context.Context, f Forgetting) (Forgotten, error) {
	if err := a.needsPerson(Admin, "forget an item"); err != nil {
		return Forgotten{}, err
	}
	done, err := write(ctx, a, f.apply)
	if err != nil {
		return done, err
	}
	return done, a.store.Scrub(ctx)
}

func (f Forgetting) find(tx *store.Tx) (all doomed, err error) {
	if f.Sender = strings.TrimSpace(f.Sender); (f.Sender == "") == (len(f.Items) == 0) {
		return all, fault.Invalid("forget needs either items or a sender", "give an id from `items`, or an address, domain or name")
	}
	if f.Sender != "" {
		return findSender(tx, f.Sender)
	}
	for _, ref := range f.Items {
		found, err := itemsNamed(tx, strings.TrimSpace(ref))
		if err != nil {
			return doomed{}, err
		}
		if len(found) > 1 {
			return doomed{}, fault.Invalid(fmt.Sprintf("%q is the external id of items %v", ref, found), "give the ids of those to forget")
		}
		all.items = append(all.items, found...)
	}
	return all, nil
}

// itemsNamed returns none for what is already forgotten. A number that was once
// an id never stands for another item, so repeating a command is safe.
func itemsNamed(tx *store.Tx, ref string) ([]int64, error) {
	if id, notNumber := strconv.ParseInt(strings.TrimPrefix(ref, "#"), 10, 64); notNumber == nil && id > 0 && id <= tx.Counters().LastItem {
		if it, err := tx.Item(id); it == nil {
			return nil, err
		}
		return []int64{id}, nil
	}
	external := strings.Trim(ref, "<>")
	if ids, err := tx.ItemsWithExternalID(external); err != nil || (ids != nil && external != "") {
		return ids, err
	}
	if buried, err := tombstones.Get(tx, tombstoneOf(ofExternalID, external).Hash); buried != nil || err != nil {
		return nil, err
	}
	return nil, fault.NotFound(fmt.Sprintf("there is no item %q", ref), "`items` and `recall` show their ids")
}

func (f Forgetting) apply(tx *store.Tx) (done Forgotten, err error) {
	found, err := f.find(tx)
	ids, stones := distinct(found.items), found.stones
	done.Sender = found.sender
	if err != nil || len(ids) == 0 {
		return done, err
	}
	gone, lost := map[int64]bool{}, map[string][]mind.Evidence{}
	for _, id := range ids {
		it, err := tx.WholeItem(id)
		if err != nil {
			return done, err
		}
		evidence, err := tx.EvidenceFromItem(id)
		if err != nil {
			return done, err
		}
		for _, ev := range evidence {
			lost[ev.Key] = append(lost[ev.Key], ev)
		}
		if err := tx.ForgetItem(id); err != nil {
			return done, err
		}
		gone[id], stones = true, append(stones, tombstonesOf(*it)...)
		done.Items++
		if isDocument(*it) {
			done.Documents++
		}
		done.Evidence += len(evidence)
	}
	for _, stone := range stones {
		if err := tombstones.Put(tx, store.Tag{ID: stone.Hash}, stone); err != nil {
			return done, err
		}
	}
	tx.WatchChanged()
	if err := forgetInHands(tx, gone, &done); err != nil {
		return done, err
	}
	if err := forgetInCategories(tx, ids); err != nil {
		return done, err
	}
	removed, err := purgeHistories(tx, gone)
	if err != nil {
		return done, err
	}
	done.Entries += removed
	for _, key := range slices.Sorted(maps.Keys(lost)) {
		if err := refill(tx, key, lost[key]); err != nil {
			return done, err
		}
	}
	return done, nil
}
