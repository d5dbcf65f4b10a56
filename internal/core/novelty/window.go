package novelty

import (
	"encoding/binary"
	"slices"
)

// A window has two rings of slots. Strays, which may become a category, have
// one to themselves, so that no flood of bulk mail pushes them out.
const (
	ringSlots = 384
	slots     = 2 * ringSlots
	pageSlots = 32
	buckets   = 1 << 16
)

// A Window holds the sketches of the latest items, indexed by term.
type Window struct {
	traces  [slots]trace
	held    int
	turn    int64
	next    [2]int // the slot within each ring that is written next
	changed [slots / pageSlots]bool

	// Each bucket of terms has a doubly linked list of postings. A posting is
	// numbered slot*keysKept + position + 1, so that 0 can end a list.
	head, count [buckets]uint16
	postings    [slots*keysKept + 1]posting
}

type posting struct {
	key           key
	before, after uint16
}

func bucket(k key) uint16 { return uint16(k >> 16) }

// A Page is a part of a window as it is stored.
type Page struct {
	Number int    `json:"number"`
	Traces []byte `json:"traces"`
}

// NewWindow rebuilds a window. A page that it cannot read is left empty, which
// only makes the next items look newer than they are.
func NewWindow(pages []Page) *Window {
	w := new(Window)
	var latest [2]int64
	for _, p := range pages {
		traces := make([]trace, pageSlots)
		if _, err := binary.Decode(p.Traces, binary.LittleEndian, traces); err != nil || p.Number < 0 || p.Number >= len(w.changed) {
			continue
		}
		for i := range traces {
			slot, t := p.Number*pageSlots+i, &traces[i]
			w.put(slot, t)
			if ring := slot / ringSlots; t.Turn > latest[ring] {
				latest[ring], w.next[ring] = t.Turn, (slot+1)%ringSlots
			}
		}
	}
	w.turn = max(latest[0], latest[1])
	clear(w.changed[:])
	return w
}

// Changes returns the pages that have changed since it was last called.
func (w *Window) Changes() (pages []Page) {
	for number, changed := range w.changed {
		if changed {
			traces, _ := binary.Append(nil, binary.LittleEndian, w.traces[number*pageSlots:][:pageSlots]) // a trace has a fixed size
			pages = append(pages, Page{number, traces})
		}
	}
	clear(w.changed[:])
	return pages
}

// Add puts a stored item in the place of the oldest of its ring. A stray is one
// that may be part of a category.
func (w *Window) Add(s *Sketch, id int64, stray bool) {
	ring := 0
	if stray {
		ring = 1
	}
	w.turn++
	s.ID, s.Turn = id, w.turn
	w.put(ring*ringSlots+w.next[ring], &s.trace)
	w.next[ring] = (w.next[ring] + 1) % ringSlots
}

// Remove takes items out.
func (w *Window) Remove(ids ...int64) {
	for slot := range w.traces {
		if slices.Contains(ids, w.traces[slot].ID) {
			w.put(slot, &trace{})
		}
	}
}

func (w *Window) put(slot int, t *trace) {
	first := uint16(slot*keysKept + 1)
	if old := &w.traces[slot]; old.ID != 0 {
		w.held--
		for i := range old.keys() {
			w.unlink(first + uint16(i))
		}
	}
	w.traces[slot], w.changed[slot/pageSlots] = *t, true
	if t.ID != 0 {
		w.held++
		for i, k := range t.keys() {
			w.link(first+uint16(i), k)
		}
	}
}

func (w *Window) link(at uint16, k key) {
	b := bucket(k)
	w.postings[at] = posting{key: k, after: w.head[b]}
	w.postings[w.head[b]].before = at
	w.head[b] = at
	w.count[b]++
}

func (w *Window) unlink(at uint16) {
	p := w.postings[at]
	b := bucket(p.key)
	if w.head[b] == at {
		w.head[b] = p.after
	} else {
		w.postings[p.before].after = p.after
	}
	w.postings[p.after].before = p.before
	w.count[b]--
}
