package app

import (
	"cmp"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/modeljudge"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// batchWindow is how many of the likeliest pairs a batch is drawn from. Within
// it an entry's pairs go together, so that the entry is paid for once.
const batchWindow = 3 * modeljudge.MostCases

// nextBatch returns the likeliest waiting pair, and others to go with it.
func (r *modelRun) nextBatch(tx *store.Tx) ([]modeljudge.Case, error) {
	settings, err := tx.Settings()
	if err != nil || !r.asked && !modelJudges(settings) {
		return nil, err
	}
	pairs, err := tx.PairsBefore(mind.JudgedByModel, worthAModel, batchWindow)
	if err != nil {
		return nil, err
	}
	pairs = without(pairs, func(pair mind.Verdict) bool {
		return slices.ContainsFunc(r.unreadable, func(failed mind.Verdict) bool { return failed.Key == pair.Key && failed.Item == pair.Item })
	})
	// Agents can read a model's reasons about an open source, so it is never shown beside a closed one.
	v := veilIn(settings)
	v.drawn = true
	var batch modeljudge.Batch
	var batchIsOpen bool
	for _, pair := range groupedByEntry(pairs) {
		c, err := caseOf(tx, pair)
		if err != nil {
			return nil, err
		}
		if open := v.shows(c.Item.Source) && !v.hides(c.Entry.Origin); len(batch.Cases) == 0 {
			batchIsOpen = open
		} else if open != batchIsOpen {
			continue
		}
		if len(batch.Cases) == r.size || !batch.Add(c) {
			break
		}
	}
	return batch.Cases, nil
}

// groupedByEntry moves each pair up to the first of its entry.
func groupedByEntry(pairs []mind.Verdict) []mind.Verdict {
	first := map[string]int{}
	for i, pair := range slices.Backward(pairs) {
		first[pair.Key] = i
	}
	return slices.SortedStableFunc(slices.Values(pairs), func(a, b mind.Verdict) int { return cmp.Compare(first[a.Key], first[b.Key]) })
}

func caseOf(tx *store.Tx, pair mind.Verdict) (c modeljudge.Case, err error) {
	c.Pair = pair
	if c.Entry, err = liveEntry(tx, pair.Key); err != nil {
		return c, err
	}
	it, err := tx.Item(pair.Item)
	if err == nil {
		c.Item = *it
	}
	return c, err
}
