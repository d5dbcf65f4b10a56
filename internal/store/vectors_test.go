package store

import (
	"fmt"
	"slices"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/vector"
)

// leaning returns a unit vector that is further from leaning(0) for each step.
func leaning(steps int) []float32 {
	v := slices.Repeat([]float32{1}, 384)
	copy(v, slices.Repeat([]float32{-1}, steps))
	return vector.Mean([][]float32{v})
}

// withVectors writes a Mind in which item n has the vector leaning(n).
func withVectors(t *testing.T, items int, do func(*Tx)) {
	t.Helper()
	must(t, newStore(t).Write(t.Context(), now, func(tx *Tx) error {
		for n := 1; n <= items; n++ {
			must(t, put(tx, fmt.Sprint("word", n)))
			must(t, tx.PutVectors(int64(n), [][]float32{leaning(n)}))
		}
		do(tx)
		return nil
	}))
}

func expectNearest(t *testing.T, tx *Tx, steps, limit int, want ...int64) {
	t.Helper()
	if got, err := tx.NearestAmong(leaning(steps), limit, func(int64) bool { return true }); err != nil || !slices.Equal(got, want) {
		t.Errorf("nearest to %d are %v (%v), want %v", steps, got, err, want)
	}
}

func expectNoVectors(t *testing.T, tx *Tx) {
	t.Helper()
	for _, table := range []string{"vectors", "vector_sketches"} {
		if left, err := one[int](tx, "SELECT COUNT(*) FROM "+table+" WHERE mind_id = $1"); err != nil || left > 0 {
			t.Errorf("%s has %d rows (%v)", table, left, err)
		}
	}
}

func TestNearestItemsComeFromEveryPage(t *testing.T) {
	withVectors(t, 130, func(tx *Tx) {
		expectNearest(t, tx, 0, 3, 1, 2, 3)
		expectNearest(t, tx, 200, 4, 130, 129, 128, 127)
		expectNearest(t, tx, 0, 0)
		if got, err := tx.NearestAmong(leaning(0), 2, func(id int64) bool { return id%50 == 0 }); err != nil || !slices.Equal(got, []int64{50, 100}) {
			t.Errorf("the nearest of those wanted are %v (%v)", got, err)
		}
	})
}

func TestPutVectorsReplaces(t *testing.T) {
	withVectors(t, 3, func(tx *Tx) {
		long := append(slices.Repeat([][]float32{leaning(300)}, 40), leaning(0))
		must(t, tx.PutVectors(3, long))
		must(t, tx.PutVectors(1, nil))
		expectNearest(t, tx, 0, 9, 3, 2)
		if rows, err := tx.Vectors(3); err != nil || len(rows) != len(long) || vector.Dot(rows[40], long[40]) < 0.999 {
			t.Errorf("%d rows came back (%v)", len(rows), err)
		}
		if rows, err := tx.Vectors(1); err != nil || rows != nil {
			t.Errorf("an item without vectors has %d (%v)", len(rows), err)
		}
	})
}

func TestAForgottenOrReplacedItemLeavesNoVectors(t *testing.T) {
	withVectors(t, 2, func(tx *Tx) {
		must(t, tx.ForgetItem(1))
		expectNearest(t, tx, 0, 9, 2)
		must(t, errOf(tx.PutItem(&item.Item{Identity: "word2", Digest: "edited", Time: now}, JoinTerms())))
		expectNoVectors(t, tx)
	})
}

func TestAnotherEmbedderDeletesTheVectors(t *testing.T) {
	withVectors(t, 0, func(tx *Tx) {
		use := func(name string, wantChange bool) {
			changed, err := tx.UseEmbedder(name)
			must(t, err)
			if stored, err := tx.Embedder(); err != nil || stored != name || changed != wantChange {
				t.Errorf("using %s stored %q, changed: %v (%v)", name, stored, changed, err)
			}
		}
		use("first", false)
		must(t, tx.PutVectors(1, [][]float32{leaning(1)}))
		use("first", false)
		expectNearest(t, tx, 0, 9, 1)
		use("second", true)
		expectNoVectors(t, tx)
	})
}
