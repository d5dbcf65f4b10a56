package watch

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

// A termKey stands for a term within one process, so that matching reads no
// strings. The seed is random and the keys are long: no text can be written to
// make two alike, and chance would take many trillions of items.
type termKey uint64

var termSeed = maphash.MakeSeed()

func keyOf(term string) termKey { return termKey(maphash.String(termSeed, term)) }

// A termTable numbers terms from zero.
type termTable struct {
	terms []string
	keys  []termKey
	slots []int32 // open addressing: a number plus one, or zero; at most a quarter are taken
}

// intern returns the number of a term, and adds it if it is new.
func (t *termTable) intern(term string) (id int32, added bool) {
	if 4*len(t.terms) == len(t.slots) {
		t.reserve(len(t.terms) + 1)
	}
	key := keyOf(term)
	slot := t.slot(key)
	if added = *slot == 0; added {
		t.terms, t.keys = append(t.terms, term), append(t.keys, key)
		*slot = int32(len(t.terms))
	}
	return *slot - 1, added
}

// find returns the number of a term, or absent. The table must have been given room.
func (t *termTable) find(key termKey) int32 { return *t.slot(key) - 1 }

func (t *termTable) slot(key termKey) *int32 {
	for at := key; ; at++ {
		if slot := &t.slots[at&termKey(len(t.slots)-1)]; *slot == 0 || t.keys[*slot-1] == key {
			return slot
		}
	}
}

// reserve makes room for n terms in all.
func (t *termTable) reserve(n int) {
	if 4*n <= len(t.slots) {
		return
	}
	t.terms, t.keys = slices.Grow(t.terms, n-len(t.terms)), slices.Grow(t.keys, n-len(t.terms))
	t.slots = make([]int32, 1<<bits.Len(uint(4*n-1)))
	for id, key := range t.keys {
		*t.slot(key) = int32(id) + 1
	}
}

// emptied returns a table with no terms that uses t's memory.
func (t *termTable) emptied() termTable {
	clear(t.slots)
	return termTable{t.terms[:0], t.keys[:0], t.slots}
}
