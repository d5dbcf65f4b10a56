package store

import (
	"reflect"
	"slices"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
)

func TestShortRunsOfPositionsAreJoinedByteForByte(t *testing.T) {
	must(t, newStore(t).Write(t.Context(), now, func(tx *Tx) error {
		pageAfter := func(id int64) (page [][]byte) {
			must(t, tx.PositionsPage(1, id, func(part []byte) { page = append(page, slices.Clone(part)) }))
			return page
		}
		expect := func(page [][]byte, gaps ...Run) {
			t.Helper()
			if has, lacks := pageAfter(0), got(tx.UnindexedRuns())(t); !reflect.DeepEqual(has, page) || !reflect.DeepEqual(lacks, gaps) {
				t.Errorf("the page is %v and lacks %v, want %v and %v", has, lacks, page, gaps)
			}
		}
		tx.Advance(archive.Counters{LastItem: 3000})
		must(t, tx.IndexPositions(Run{1, 100}, [][]byte{nil, {0, 0xff, 0}}))
		must(t, tx.IndexPositions(Run{101, 2000}, [][]byte{{7}, {0xc3, 0}}))
		must(t, tx.IndexPositions(Run{2001, 2100}, [][]byte{nil, {9}}))
		expect([][]byte{{0, 0xff, 0, 0xc3, 0}, {9}}, Run{2101, 3000})
		if both, last := pageAfter(1999), pageAfter(2000); len(both) != 2 || !reflect.DeepEqual(last, both[1:]) {
			t.Errorf("the page is %v from the end of the first run, and %v after it", both, last)
		}
		must(t, tx.dropPositions(2101))
		must(t, tx.dropPositions(150))
		expect([][]byte{{9}}, Run{1, 2000}, Run{2101, 3000})
		return nil
	}))
}
