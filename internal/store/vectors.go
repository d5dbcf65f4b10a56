package store

import "github.com/mindful-harness/mindful-harness/internal/core/vector"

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
