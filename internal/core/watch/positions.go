package watch

import (
	"encoding/binary"
	"math"
)

// Pages is how many pages a PositionIndex has.
const Pages = 256

// A PositionIndex sorts the layouts of a run of items into pages by term, so that
// a query reads only the pages of its own terms. A page of a later run can be
// appended to the same page of an earlier one.
type PositionIndex struct {
	pages  [Pages][]byte
	latest [Pages]int64 // the last item on each page
}

// Add adds an item, whose id is above those so far.
func (c *PositionIndex) Add(id int64, layout Layout) {
	for len(layout) > 0 {
		page := layout[0]
		rest := layout[1+tagBytes+useSize(layout[1+tagBytes:]):]
		step := (id - c.latest[page]) << 1
		if len(c.pages[page]) == 0 {
			step |= 1 // the id itself, whatever this comes to stand after
		}
		c.pages[page] = append(binary.AppendUvarint(c.pages[page], uint64(step)), layout[1:len(layout)-len(rest)]...)
		c.latest[page], layout = id, rest
	}
}

// Pages returns the pages, some of which may be empty.
func (c *PositionIndex) Pages() [][]byte { return c.pages[:] }

// tagBytes is the size of the tag that tells a page's terms apart.
const tagBytes = 2

// useSize returns the size of the part of a layout that follows a tag, or zero if data is cut short.
func useSize(data []byte) int {
	head, n := binary.Uvarint(data)
	if n <= 0 || head>>usageBits > uint64(len(data)-n) {
		return 0
	}
	return n + int(head>>usageBits)
}

// sift appends a page's postings of one term, without their tags, each with its step from the last.
func sift(kept, page []byte, tag uint16) (_ []byte, ok bool) {
	var item, last int64
	for {
		if page, item = passOthers(page, item, tag); len(page) == 0 {
			return kept, true
		}
		step, n := binary.Uvarint(page)
		if n <= 0 || len(page) < n+tagBytes {
			return kept, false
		}
		use := page[n+tagBytes:]
		size := useSize(use)
		if size == 0 {
			return kept, false
		}
		if step&1 != 0 {
			item = 0
		}
		if item += int64(step >> 1); binary.LittleEndian.Uint16(page[n:]) == tag {
			kept, last = append(binary.AppendUvarint(kept, uint64(item-last)), use[:size]...), item
		}
		page = use[size:]
	}
}

// passOthers runs through the postings of other terms while their varints are
// single bytes, as nearly all are. A search spends most of its time here.
func passOthers(page []byte, item int64, tag uint16) ([]byte, int64) {
	at := 0
	for at+4 <= len(page) {
		p := page[at : at+4]
		end := at + 4 + int(p[3]>>usageBits)
		if (p[0]|p[3])&0x80|p[0]&1 != 0 || binary.LittleEndian.Uint16(p[1:]) == tag || end > len(page) {
			break
		}
		at, item = end, item+int64(p[0]>>1)
	}
	return page[at:], item
}

// A Layout says where an item has each of its terms, in about six bytes a term.
// It is a stored format: a change to it, or to how text is cut into sentences
// and terms, needs a migration that empties the position index.
//
// Each term is its page, its tag, a varint of the size of what follows and its
// usage, and for each occurrence a varint of the sentence's number and its
// traits, and the mark of the term before. Only sentences that adjoin have
// consecutive numbers.
type Layout []byte

const (
	usedInAuthor = 1 << iota
	usedInTitle
	usedInAddress
	usageBits = iota
)

const (
	traitCapitalised = 1 << iota
	traitAmount      // the sentence may have one
	traitBits        = iota
)

// A termHash stands for a term. Terms that share one only cause needless reading.
type termHash uint32

// hashOf is FNV-1a.
func hashOf(term string) termHash {
	h := termHash(2166136261)
	for i := range len(term) {
		h = (h ^ termHash(term[i])) * 16777619
	}
	return h
}

func (h termHash) page() byte  { return byte(h>>24 ^ h>>8) }
func (h termHash) tag() uint16 { return uint16(h >> 8) }
func (h termHash) mark() byte  { return byte(h) }

// Layout returns what a PositionIndex keeps of the item.
func (r *Reading) Layout() Layout {
	if r.pieces != nil {
		return r.layout
	}
	hashes := make([]termHash, len(r.terms))
	for i, term := range r.terms {
		hashes[i] = hashOf(term)
	}
	sentences, number := make([]uint64, len(r.places)), uint64(0)
	for i, at := range r.places {
		sentences[i] = number<<traitBits | bitIf(at.mayHaveAmount, traitAmount)
		if number++; !at.adjoinsNext {
			number++
		}
	}
	layout := make(Layout, 0, 4*len(r.terms)+3*len(r.occurrences))
	occurrences := make([]byte, 0, 64)
	for i, u := range r.usages {
		occurrences = occurrences[:0]
		for at := u.latest; at != absent; at = r.occurrences[at].previous {
			here, before := r.occurrences[at], r.occurrences[max(at-1, 0)]
			occurrences = binary.AppendUvarint(occurrences, sentences[here.sentence]|bitIf(here.capitalised, traitCapitalised))
			if at > 0 && before.sentence == here.sentence {
				occurrences = append(occurrences, hashes[before.term].mark())
			} else {
				occurrences = append(occurrences, 0)
			}
		}
		used := bitIf(u.inAuthor, usedInAuthor) | bitIf(u.inTitle, usedInTitle) | bitIf(u.inAddress, usedInAddress)
		layout = binary.LittleEndian.AppendUint16(append(layout, hashes[i].page()), hashes[i].tag())
		layout = append(binary.AppendUvarint(layout, uint64(len(occurrences))<<usageBits|used), occurrences...)
	}
	return layout
}

func bitIf(set bool, bit uint64) uint64 {
	if set {
		return bit
	}
	return 0
}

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

// A trace is all that a position index knows of one term in one item.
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
