package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/vector"
	"github.com/mindful-harness/mindful-harness/internal/model/localjudge"
	"github.com/mindful-harness/mindful-harness/internal/store"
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
	var unpaired []mind.Entry
	var items []item.Item
	var v veil
	err := r.store.Read(ctx, r.now(), func(tx *store.Tx) error {
		if version := tx.Counters().Watch; r.finders == nil || r.entriesAt != version {
			s, err := r.state(tx)
			if err != nil {
				return err
			}
			r.finders, r.entries, r.entriesAt = nil, s.Where(mind.Entry.Judgeable), version
			if unpaired, err = unpairedAmong(tx, r.entries); err != nil || len(unpaired) > 0 {
				return err
			}
			r.finders = map[bool]*localjudge.Finder{}
		}
		ids, err := tx.UnjudgedItems(r.local != nil, itemsAtOnce)
		if err == nil {
			items, err = itemsByID(tx, ids)
		}
		if err == nil {
			v, err = agentsVeil(tx)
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
	for _, it := range items {
		if open := v.shows(it.Source); r.finders[open] == nil {
			if r.finders[open], _, err = r.finderFor(ctx, r.entries, open); err != nil {
				return false, err
			}
		}
	}
	return true, r.pairItems(ctx, v, items)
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
func (r *judgingRun) pairItems(ctx context.Context, v veil, items []item.Item) error {
	vectors := make([][][]float32, len(items))
	if r.local != nil {
		var err error
		if vectors, err = localjudge.Embed(ctx, r.local, items, sentencesAtOnce); err != nil {
			return err
		}
	}
	pairs := make([][]mind.Verdict, len(vectors))
	inParallel(len(pairs), func(i int) { pairs[i] = r.finders[v.shows(items[i].Source)].Pairs(items[i], vectors[i]) })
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
// Closed items and open ones have their own places.
func (r *judgingRun) pairEntry(ctx context.Context, e mind.Entry) error {
	var pairs []mind.Verdict
	sources := map[int64]item.Item{}
	for _, open := range []bool{false, true} {
		finder, claims, err := r.finderFor(ctx, []mind.Entry{e}, open)
		if err != nil {
			return err
		}
		var ofSide []mind.Verdict
		err = r.store.Read(ctx, r.now(), func(tx *store.Tx) error {
			items, err := itemsNear(tx, claims[0], open)
			for _, it := range items {
				vectors, err := tx.Vectors(it.ID)
				if err != nil {
					return err
				}
				ofSide, sources[it.ID] = append(ofSide, finder.Pairs(it, vectors)...), it
			}
			return err
		})
		if err != nil {
			return err
		}
		slices.SortStableFunc(ofSide, func(a, b mind.Verdict) int { return cmp.Compare(b.Likelihood, a.Likelihood) })
		pairs = append(pairs, firstOf(ofSide, storedPairsKept)...)
	}
	return r.store.Write(ctx, r.now(), func(tx *store.Tx) error {
		if current, err := tx.Entry(e.Key); current == nil || !current.Judgeable() {
			return err
		}
		for i, pair := range pairs {
			pair.Found.AlreadyRead = true
			if err := whileCurrent(tx, sources[pair.Item], func() error { return addPairs(tx, pairs[i:i+1]) }); err != nil {
				return err
			}
		}
		return pairedEntries.Put(tx, store.Tag{ID: e.Key, Key: e.Key}, pairedEntry{e.Key, e.Wording()})
	})
}

// itemsNear returns the open items, or else the closed ones, that are nearest to a claim or that the watch found for it.
func itemsNear(tx *store.Tx, c *localjudge.Claim, open bool) (items []item.Item, err error) {
	v, err := agentsVeil(tx)
	if err != nil {
		return nil, err
	}
	sources, err := v.sources(tx)
	if err != nil || sources == nil && !open || sources != nil && len(sources) == 0 && open {
		return nil, err
	}
	onSide := func(int64) bool { return true }
	if len(sources) > 0 {
		isOpen, err := fromSources(tx, sources)
		if err != nil {
			return nil, err
		}
		onSide = func(id int64) bool { return isOpen(id) == open }
	}
	var ids []int64
	if c.Vectors != nil {
		if ids, err = tx.NearestAmong(c.Vectors[0], nearestItemsRead, onSide); err != nil {
			return nil, err
		}
	}
	found, err := tx.Contenders(c.Entry.Key)
	if err != nil {
		return nil, err
	}
	for _, ev := range found {
		if onSide(ev.Item) {
			ids = append(ids, ev.Item)
		}
	}
	slices.Sort(ids)
	return itemsByID(tx, slices.Compact(ids))
}

// finderFor returns a finder for open items, which weighs words by their rarity among those alone, or one for closed items.
func (r *judgingRun) finderFor(ctx context.Context, entries []mind.Entry, open bool) (*localjudge.Finder, []*localjudge.Claim, error) {
	claims, err := r.claimsOf(ctx, entries)
	if err != nil {
		return nil, nil, err
	}
	err = r.store.Read(ctx, r.now(), func(tx *store.Tx) error {
		v, err := agentsVeil(tx)
		if v.drawn = open; err != nil {
			return err
		}
		sources, err := v.sources(tx)
		if err != nil {
			return err
		}
		words, err := r.corpusOf(tx, sources)
		for _, c := range claims {
			if err == nil {
				err = c.Weigh(words.items, words.holding)
			}
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	var finder *localjudge.Finder
	if r.local == nil {
		finder, err = localjudge.NewFinder(ctx, nil, claims)
	} else {
		finder, err = localjudge.NewFinder(ctx, r.local, claims)
	}
	return finder, claims, err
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
