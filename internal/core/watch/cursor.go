package watch

import (
	"encoding/binary"
	"math"
)

// exhausted is where a cursor stands after its last item.
const exhausted = math.MaxInt64

// A cursor walks the items that use one term.
type cursor struct {
	hash     termHash
	item     int64
	used     uint64
	from, to int      // the item's occurrences in run
	run      []byte   // as sift leaves it
	later    [][]byte // none is empty
	open     bool
	damaged  bool
}

// seek moves to the first item from id on, and reports whether that is id.
func (c *cursor) seek(id int64) bool {
	for c.item < id {
		c.next()
	}
	return c.item == id
}

func (c *cursor) next() {
	if c.to == len(c.run) {
		if len(c.later) == 0 {
			c.item = exhausted
			return
		}
		c.run, c.later, c.item, c.to = c.later[0], c.later[1:], 0, 0
	}
	step, n := binary.Uvarint(c.run[c.to:])
	head, m := binary.Uvarint(c.run[c.to+n:])
	c.item, c.used, c.from = c.item+int64(step), head&(1<<usageBits-1), c.to+n+m
	c.to = c.from + int(head>>usageBits)
}

// A sighting is one occurrence, as a layout has it.
type sighting struct {
	sentence int
	traits   uint64
	before   byte
}

// A trace is all that a concordance knows of one term in one item.
type trace struct {
	found     bool
	used      uint64
	sightings []sighting
}

// mostSentences is far beyond any item's, and bounds what a damaged page can ask for.
const mostSentences = 1 << 27

// fill notes how an item uses the term, with any other term of the same hash.
func (c *cursor) fill(t *trace, id int64) {
	*t = trace{sightings: t.sightings[:0]}
	for ; c.seek(id); c.next() {
		t.found, t.used = true, t.used|c.used
		for rest := c.run[c.from:c.to]; len(rest) > 0; {
			where, n := binary.Uvarint(rest)
			if n <= 0 || n == len(rest) || where>>traitBits > mostSentences {
				c.damaged = true
				break
			}
			t.sightings = append(t.sightings, sighting{int(where >> traitBits), where & (1<<traitBits - 1), rest[n]})
			rest = rest[n+1:]
		}
	}
}
