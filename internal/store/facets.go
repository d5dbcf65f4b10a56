package store

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/rank"
)

// facets are the index terms for an item's source and date. Each starts with a
// sign that no word has.
func facets(it item.Item) []string {
	return append(rank.DayOf(it.Time).Terms(), sourceFacet(it.Source))
}

func sourceFacet(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "§s" + hex.EncodeToString(sum[:8])
}

// Sources returns the sources that have items, in order, at one look-up each.
func (t *Tx) Sources() ([]string, error) {
	var sources []string
	for last := ""; ; sources = append(sources, last) {
		next, err := first(list(t, column[string], "SELECT source FROM items WHERE mind_id = $1 AND source > $2 ORDER BY short(source) LIMIT 1", last))
		if next == nil {
			slices.Sort(sources)
			return sources, err
		}
		last = *next
	}
}

// Around returns the ids of a stretch of an item's thread, in the order of
// writing: the item, and up to reach on each side of it. Unless sources is nil, they come from one of those.
func (t *Tx) Around(it item.Item, reach int, sources []string) ([]int64, error) {
	only, args := t.oneOf("source || ''", sources, "$6", it.Thread, it.Time.UnixMicro(), it.ID, reach) // the thread's index is the one to use
	inThread := "SELECT id FROM items WHERE mind_id = $1 AND thread = $2 AND thread <> ''" + only + " AND "
	before, err := list(t, column[int64], inThread+"(at, id) < ($3, $4) ORDER BY at DESC, id DESC LIMIT $5 + 0", args...)
	if err != nil {
		return nil, err
	}
	slices.Reverse(before)
	after, err := list(t, column[int64], inThread+"(at, id) > ($3, $4) ORDER BY at, id LIMIT $5 + 0", args...)
	return slices.Concat(before, []int64{it.ID}, after), err
}

// LastItemRead returns the highest id among the items read by a moment, or 0. It scans.
func (t *Tx) LastItemRead(by time.Time) (int64, error) {
	return one[int64](t, "SELECT id FROM items WHERE mind_id = $1 AND read_at <= $2 ORDER BY id DESC LIMIT 1", by.UnixMicro())
}
