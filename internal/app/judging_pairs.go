package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/item"
	"github.com/mindful-harness/mindful-harness/internal/localjudge"
	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/vector"
)

const (
	entriesAtOnce   = 16
	itemsAtOnce     = 32
	sentencesAtOnce = 400 // unless one item has more

	// A new entry is set against the stored items nearest in meaning, and those that the watch found.
	nearestItemsRead = 60
	storedPairsKept  = 8
)

// pairedEntries has each entry that has been set against the items already read.
const pairedEntries store.Shelf[pairedEntry] = store.Local + "paired_entries"

// entryVectors saves embedding every entry again in each command.
const entryVectors store.Shelf[embeddedEntry] = store.Local + "entry_vectors"

type pairedEntry struct {
	Key     string `json:"key"`
	Wording string `json:"wording"`
}

type embeddedEntry struct {
	Of      string `json:"of"` // the embedder and the wording
	Vectors []byte `json:"vectors"`
}

func unpairedAmong(tx *store.Tx, entries []mind.Entry) ([]mind.Entry, error) {
	paired, err := pairedEntries.All(tx)
	wordings := make(map[string]string, len(paired))
	for _, p := range paired {
		wordings[p.Key] = p.Wording
	}
	return without(entries, func(e mind.Entry) bool { return wordings[e.Key] == e.Wording() }), err
}

// unpair makes an entry that is no longer watched meet the stored items again, should it be reopened.
func unpair(tx *store.Tx, e mind.Entry) error {
	if e.Judgeable() {
		return nil
	}
	if err := tx.DropPairs(e.Key, e.Status == mind.Undone); err != nil {
		return err
	}
	return pairedEntries.Delete(tx, e.Key)
}

// adoptEmbedder starts afresh if the stored vectors are another model's.
func (r *judgingRun) adoptEmbedder(ctx context.Context) error {
	if r.local == nil {
		return nil
	}
	return r.store.Write(ctx, r.now(), func(tx *store.Tx) error {
		changed, err := tx.UseEmbedder(r.local.set.EmbedderName())
		if err != nil || !changed {
			return err
		}
		return tx.JudgeAllAgain()
	})
}

// pairSome takes one step, and reports whether there was one to take. Entries come
// first, so that every item is paired with every entry by one step or the other.
func (r *judgingRun) pairSome(ctx context.Context) (bool, error) {
	var entries, unpaired []mind.Entry
	var items []item.Item
	var version int64
	err := r.store.Read(ctx, r.now(), func(tx *store.Tx) error {
		if version = tx.Counters().Watch; r.finder == nil || r.finderAt != version {
			s, err := r.state(tx)
			if err != nil {
				return err
			}
			r.finder, entries = nil, s.Where(mind.Entry.Judgeable)
			if unpaired, err = unpairedAmong(tx, entries); err != nil || len(unpaired) > 0 {
				return err
			}
		}
		ids, err := tx.UnjudgedItems(r.local != nil, itemsAtOnce)
		if err == nil {
			items, err = itemsByID(tx, ids)
		}
		return err
	})
	switch {
	case err != nil:
		return false, err
	case len(unpaired) > 0:
		for _, e := range slices.Backward(unpaired[max(0, len(unpaired)-entriesAtOnce):]) {
			if err := r.pairEntry(ctx, e); err != nil {
				return false, err
			}
		}
		return true, nil
	case len(items) == 0:
		return false, nil
	}
	if r.finder == nil {
		if r.finder, err = r.finderFor(ctx, entries); err != nil {
			return false, err
		}
		r.finderAt = version
	}
	return true, r.pairItems(ctx, items)
}

func itemsByID(tx *store.Tx, ids []int64) (items []item.Item, err error) {
	for _, id := range ids {
		it, err := tx.Item(id)
		if err != nil {
			return nil, err
		}
		if it != nil {
			items = append(items, *it)
		}
	}
	return items, nil
}

// pairItems embeds the first of some items, and stores their pairs with every entry.
func (r *judgingRun) pairItems(ctx context.Context, items []item.Item) error {
	vectors := make([][][]float32, len(items))
	if r.local != nil {
		var err error
		if vectors, err = localjudge.Embed(ctx, r.local, items, sentencesAtOnce); err != nil {
			return err
		}
	}
	pairs := make([][]mind.Verdict, len(vectors))
	inParallel(len(pairs), func(i int) { pairs[i] = r.finder.Pairs(items[i], vectors[i]) })
	return r.store.Write(ctx, r.now(), func(tx *store.Tx) error {
		for i, it := range items[:len(vectors)] {
			err := whileCurrent(tx, it, func() error {
				if err := addPairs(tx, pairs[i]); err != nil {
					return err
				}
				if r.local != nil {
					if err := tx.PutVectors(it.ID, vectors[i]); err != nil {
						return err
					}
				}
				return tx.ItemPaired(it.ID, r.local == nil)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// whileCurrent stores what was drawn from an item, unless it has been forgotten or replaced since it was read.
func whileCurrent(tx *store.Tx, it item.Item, store func() error) error {
	if current, err := tx.Item(it.ID); current == nil || current.Digest != it.Digest {
		return err
	}
	return store()
}

func addPairs(tx *store.Tx, pairs []mind.Verdict) error {
	for _, pair := range pairs {
		e, err := tx.Entry(pair.Key)
		if err == nil && e != nil && e.Judgeable() && e.Wording() == pair.Wording {
			err = tx.AddPair(pair)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// pairEntry stores the likeliest pairs of a new or reworded entry with the items that were read before it.
func (r *judgingRun) pairEntry(ctx context.Context, e mind.Entry) error {
	claims, err := r.claimsOf(ctx, []mind.Entry{e})
	if err != nil {
		return err
	}
	finder, err := r.newFinder(ctx, claims)
	if err != nil {
		return err
	}
	var pairs []mind.Verdict
	sources := map[int64]item.Item{}
	err = r.store.Read(ctx, r.now(), func(tx *store.Tx) error {
		items, err := itemsNear(tx, claims[0])
		for _, it := range items {
			vectors, err := tx.Vectors(it.ID)
			if err != nil {
				return err
			}
			pairs, sources[it.ID] = append(pairs, finder.Pairs(it, vectors)...), it
		}
		return err
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(pairs, func(a, b mind.Verdict) int { return cmp.Compare(b.Likelihood, a.Likelihood) })
	return r.store.Write(ctx, r.now(), func(tx *store.Tx) error {
		if current, err := tx.Entry(e.Key); current == nil || !current.Judgeable() {
			return err
		}
		for i, pair := range pairs[:min(len(pairs), storedPairsKept)] {
			pair.Found.AlreadyRead = true
			if err := whileCurrent(tx, sources[pair.Item], func() error { return addPairs(tx, pairs[i:i+1]) }); err != nil {
				return err
			}
		}
		return pairedEntries.Put(tx, store.Tag{ID: e.Key, Key: e.Key}, pairedEntry{e.Key, e.Wording()})
	})
}

func itemsNear(tx *store.Tx, c *localjudge.Claim) (items []item.Item, err error) {
	var ids []int64
	if c.Vectors != nil {
		if ids, err = tx.NearestItems(c.Vectors[0], nearestItemsRead); err != nil {
			return nil, err
		}
	}
	found, err := tx.Contenders(c.Entry.Key)
	if err != nil {
		return nil, err
	}
	for _, ev := range found {
		ids = append(ids, ev.Item)
	}
	slices.Sort(ids)
	return itemsByID(tx, slices.Compact(ids))
}

func (r *judgingRun) finderFor(ctx context.Context, entries []mind.Entry) (*localjudge.Finder, error) {
	claims, err := r.claimsOf(ctx, entries)
	if err != nil {
		return nil, err
	}
	return r.newFinder(ctx, claims)
}

func (r *judgingRun) newFinder(ctx context.Context, claims []*localjudge.Claim) (*localjudge.Finder, error) {
	err := r.store.Read(ctx, r.now(), func(tx *store.Tx) error {
		for _, c := range claims {
			if err := c.Weigh(tx.Counters().Items, func(term string) (int, error) { return r.memory.terms.count(tx, term) }); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if r.local == nil {
		return localjudge.NewFinder(ctx, nil, claims)
	}
	return localjudge.NewFinder(ctx, r.local, claims)
}

// claimsOf gives each entry its vectors, if there are local models, and stores those that are new.
func (r *judgingRun) claimsOf(ctx context.Context, entries []mind.Entry) (claims []*localjudge.Claim, err error) {
	for _, e := range entries {
		c := &localjudge.Claim{Entry: e}
		if claims = append(claims, c); r.local == nil {
			continue
		}
		of := r.local.set.EmbedderName() + " " + e.Wording()
		stored, err := read(ctx, r.App, func(tx *store.Tx) (*embeddedEntry, error) { return entryVectors.Get(tx, e.Key) })
		if err == nil && (stored == nil || stored.Of != of) {
			stored, err = r.embedEntry(ctx, e, of)
		}
		if err != nil {
			return nil, err
		}
		c.Vectors = vector.Unpack(stored.Vectors)
	}
	return claims, nil
}

func (r *judgingRun) embedEntry(ctx context.Context, e mind.Entry, of string) (*embeddedEntry, error) {
	vectors, err := r.local.Embed(ctx, localjudge.ClaimTexts(e))
	if err != nil {
		return nil, err
	}
	embedded := embeddedEntry{Of: of, Vectors: vector.Pack(vectors)}
	return &embedded, r.store.Write(ctx, r.now(), func(tx *store.Tx) error {
		if current, err := tx.Entry(e.Key); current == nil {
			return err
		}
		return entryVectors.Put(tx, store.Tag{ID: e.Key, Key: e.Key}, embedded)
	})
}
