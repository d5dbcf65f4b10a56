package store

import (
	"cmp"
	"database/sql"
	"iter"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/vector"
)

// Embedder names the embedder that the vectors are from, or is empty if none has been used.
func (t *Tx) Embedder() (string, error) {
	return one[string](t, "SELECT embedder FROM embedders WHERE mind_id = $1")
}

// UseEmbedder records which embedder vectors are from. If they were from another, it deletes them and reports a change.
func (t *Tx) UseEmbedder(name string) (changed bool, err error) {
	before, err := t.Embedder()
	if err != nil || before == name {
		return false, err
	}
	t.Mark()
	for _, table := range []string{"vectors", "vector_sketches", "embedders"} {
		if err := t.exec("DELETE FROM " + table + " WHERE mind_id = $1"); err != nil {
			return false, err
		}
	}
	return before != "", t.exec("INSERT INTO embedders (mind_id, embedder) VALUES ($1, $2)", name)
}

// HasVectors reports whether any item has vectors.
func (t *Tx) HasVectors() (bool, error) {
	return one[bool](t, "SELECT TRUE FROM vectors WHERE mind_id = $1 LIMIT 1")
}

// PutVectors replaces an item's vectors, which are of one width. There may be none.
func (t *Tx) PutVectors(item int64, rows [][]float32) error {
	t.Mark()
	if len(rows) == 0 {
		return t.dropVectors(item)
	}
	err := t.exec("INSERT INTO vectors (mind_id, item, packed) VALUES ($1, $2, $3) ON CONFLICT (mind_id, item) DO UPDATE SET packed = $3",
		item, vector.Pack(rows))
	if err != nil {
		return err
	}
	return t.replaceSketches(item, vector.SketchesOf(rows))
}

// Vectors returns an item's vectors, or nil.
func (t *Tx) Vectors(item int64) ([][]float32, error) {
	packed, err := one[[]byte](t, "SELECT packed FROM vectors WHERE mind_id = $1 AND item = $2", item)
	return vector.Unpack(packed), err
}

func (t *Tx) dropVectors(item int64) error {
	had, err := t.changes("DELETE FROM vectors WHERE mind_id = $1 AND item = $2", item)
	if err != nil || !had {
		return err
	}
	return t.replaceSketches(item, nil)
}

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

func (t *Tx) replaceSketches(item int64, sketches []vector.Sketch) error {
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
	for _, sketch := range sketches {
		page = appendSketch(page, place, sketch)
	}
	if page == nil {
		return t.exec("DELETE FROM vector_sketches WHERE mind_id = $1 AND page = $2", number)
	}
	return t.exec("INSERT INTO vector_sketches (mind_id, page, sketches) VALUES ($1, $2, $3) ON CONFLICT (mind_id, page) DO UPDATE SET sketches = $3",
		number, page)
}

// NearestAmong returns those of the wanted items that seem nearest to a query, best first. The order
// is rough, so ask for several times as many as are needed, and compare their Vectors.
func (t *Tx) NearestAmong(query []float32, limit int, wanted func(item int64) bool) ([]int64, error) {
	probe, best := vector.NewProbe(query), nearestSoFar{limit: limit}
	var page sql.RawBytes // spares a copy
	_, err := list(t, func(rows *sql.Rows) (number int64, err error) {
		if err := rows.Scan(&number, &page); err != nil {
			return 0, err
		}
		for place, sketch := range sketchesIn(page) {
			if next := (nearItem{number*itemsPerPage + place, probe.Nearness(sketch)}); best.hasRoomFor(next) && wanted(next.id) {
				best.add(next)
			}
		}
		return number, nil
	}, "SELECT page, sketches FROM vector_sketches WHERE mind_id = $1")
	ids := make([]int64, len(best.items))
	for i, it := range best.items {
		ids[i] = it.id
	}
	return ids, err
}

type nearItem struct {
	id       int64
	nearness float32
}

// nearerFirst puts the later of two equals first.
func nearerFirst(a, b nearItem) int {
	return cmp.Or(cmp.Compare(b.nearness, a.nearness), cmp.Compare(b.id, a.id))
}

// nearestSoFar keeps the nearest items in order, each by its nearest sketch.
type nearestSoFar struct {
	items []nearItem
	limit int
}

func (n *nearestSoFar) hasRoomFor(next nearItem) bool {
	return len(n.items) < n.limit || n.limit > 0 && nearerFirst(next, n.items[n.limit-1]) < 0
}

func (n *nearestSoFar) add(next nearItem) {
	if at := slices.IndexFunc(n.items, func(it nearItem) bool { return it.id == next.id }); at >= 0 {
		next.nearness = max(next.nearness, n.items[at].nearness)
		n.items = slices.Delete(n.items, at, at+1)
	}
	at, _ := slices.BinarySearchFunc(n.items, next, nearerFirst)
	n.items = slices.Insert(n.items[:min(len(n.items), n.limit-1)], at, next)
}
