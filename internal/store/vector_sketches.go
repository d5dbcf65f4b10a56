package store

import (
	"cmp"
	"database/sql"
	"iter"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/vector"
)

// itemsPerPage weighs a search, which reads every page, against storing an item, which rewrites one.
const itemsPerPage = 64

// A page is a series of sketches, each after two bytes: its item's place in the page, and its length.
func appendSketch(page []byte, place int64, sketch vector.Sketch) []byte {
	return append(append(page, byte(place), byte(len(sketch))), sketch...)
}

func sketchesIn(page []byte) iter.Seq2[int64, vector.Sketch] {
	return func(yield func(place int64, sketch vector.Sketch) bool) {
		for len(page) >= 2 {
			end := 2 + int(page[1])
			if end > len(page) || !yield(int64(page[0]), page[2:end]) {
				return
			}
			page = page[end:]
		}
	}
}

// replaceSketch removes the item's sketch if the new one is nil.
func (t *Tx) replaceSketch(item int64, sketch vector.Sketch) error {
	number, place := item/itemsPerPage, item%itemsPerPage
	old, err := one[[]byte](t, "SELECT sketches FROM vector_sketches WHERE mind_id = $1 AND page = $2", number)
	if err != nil {
		return err
	}
	var page []byte
	for other, kept := range sketchesIn(old) {
		if other != place {
			page = appendSketch(page, other, kept)
		}
	}
	if sketch != nil {
		page = appendSketch(page, place, sketch)
	}
	if page == nil {
		return t.exec("DELETE FROM vector_sketches WHERE mind_id = $1 AND page = $2", number)
	}
	return t.exec("INSERT INTO vector_sketches (mind_id, page, sketches) VALUES ($1, $2, $3) ON CONFLICT (mind_id, page) DO UPDATE SET sketches = $3",
		number, page)
}

// NearestItems returns the items that seem nearest to a query, best first. The order is rough,
// so ask for several times what is wanted, and compare their Vectors.
func (t *Tx) NearestItems(query []float32, limit int) ([]int64, error) {
	type candidate struct {
		item     int64
		nearness float32
	}
	var (
		probe = vector.NewProbe(query)
		best  []candidate
		page  sql.RawBytes // spares a copy
	)
	better := func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.nearness, a.nearness), cmp.Compare(b.item, a.item))
	}
	_, err := list(t, func(rows *sql.Rows) (number int64, err error) {
		if err := rows.Scan(&number, &page); err != nil {
			return 0, err
		}
		for place, sketch := range sketchesIn(page) {
			next := candidate{number*itemsPerPage + place, probe.Nearness(sketch)}
			if len(best) < limit || limit > 0 && better(next, best[limit-1]) < 0 {
				at, _ := slices.BinarySearchFunc(best, next, better)
				best = slices.Insert(best[:min(len(best), limit-1)], at, next)
			}
		}
		return number, nil
	}, "SELECT page, sketches FROM vector_sketches WHERE mind_id = $1")
	ids := make([]int64, len(best))
	for i, c := range best {
		ids[i] = c.item
	}
	return ids, err
}
