package novelty

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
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

const (
	mostWeighed   = 12 // neighbours whose likeness is worked out in full
	mostNearest   = 3
	mostNewWords  = 5
	leastLikeness = 0.12
	// A term that more than this many items have is too common to find neighbours by.
	mostHolders = 96
)

// A Comparison is how one item stands in a window.
type Comparison struct {
	Distinction *item.Distinction

	window     *Window
	sketch     *Sketch
	neighbours []neighbour // the most alike first
}

type neighbour struct {
	slot     int
	likeness float32
}

// Compare finds an item's neighbours, passing over its own earlier versions.
func (w *Window) Compare(s *Sketch) Comparison {
	var overlap [slots]float32
	var fresh []word
	for i, k := range s.keys() {
		if w.count[bucket(k)] > mostHolders {
			continue
		}
		rarity, known := w.rarity(k), false
		weight := k.weight() * rarity * rarity
		for at := w.head[bucket(k)]; at != 0; at = w.postings[at].after {
			if other := w.postings[at].key; other.term() == k.term() {
				overlap[(at-1)/keysKept] += weight * other.weight()
				known = true
			}
		}
		if !known {
			fresh = append(slices.Grow(fresh, keysKept-len(fresh)), s.words[i])
		}
	}
	c := Comparison{Distinction: &item.Distinction{Novelty: 1}, window: w, sketch: s, neighbours: w.nearest(s, &overlap)}
	for i, n := range c.neighbours[:min(mostNearest, len(c.neighbours))] {
		if i == 0 {
			c.Distinction.Novelty = max(0, math.Round(100*float64(1-n.likeness))/100)
		}
		c.Distinction.Nearest = append(c.Distinction.Nearest, w.traces[n.slot].ID)
	}
	for _, word := range leading(fresh, mostNewWords) {
		c.Distinction.New = append(c.Distinction.New, word.written)
	}
	return c
}

// nearest weighs the slots that overlap most.
func (w *Window) nearest(s *Sketch, overlap *[slots]float32) []neighbour {
	best := make([]neighbour, 0, mostWeighed+1)
	length := w.length(s.keys())
	floor := length * leastLikeness * leadWeight // a sketch is seldom shorter than one word
	for slot, shared := range overlap {
		if shared <= floor || w.traces[slot].Identity == s.Identity {
			continue
		}
		at := len(best)
		for at > 0 && best[at-1].likeness < shared {
			at--
		}
		if best = slices.Insert(best, at, neighbour{slot, shared}); len(best) > mostWeighed {
			best, floor = best[:mostWeighed], best[mostWeighed-1].likeness
		}
	}
	for i, n := range best {
		best[i].likeness /= length * w.length(w.traces[n.slot].keys())
	}
	slices.SortStableFunc(best, func(a, b neighbour) int { return cmp.Compare(b.likeness, a.likeness) })
	return slices.DeleteFunc(best, func(n neighbour) bool { return n.likeness < leastLikeness })
}

// rarity is 1 for a term that no item has, and a half for one that about a
// thirtieth of a full window has. It hardly falls for the first few items, or a
// new subject would hide itself in a small Mind.
func (w *Window) rarity(k key) float32 {
	share := float32(w.count[bucket(k)]) / (10 + float32(w.held)/48)
	return 1 / (1 + share*share)
}

func (w *Window) length(keys []key) float32 {
	var squares float32
	for _, k := range keys {
		weight := k.weight() * w.rarity(k)
		squares += weight * weight
	}
	return float32(math.Sqrt(float64(squares)))
}

// likeness is the cosine of two lists of keys.
func (w *Window) likeness(a, b []key) float32 {
	var shared float32
	for _, k := range a {
		if other, ok := find(b, k); ok {
			rarity := w.rarity(k)
			shared += k.weight() * other.weight() * rarity * rarity
		}
	}
	return shared / (w.length(a) * w.length(b))
}

// find returns the key in a sorted list that has k's term.
func find(keys []key, k key) (key, bool) {
	at, _ := slices.BinarySearch(keys, k&^0xff)
	if at < len(keys) && keys[at].term() == k.term() {
		return keys[at], true
	}
	return 0, false
}

// leading returns the weightiest words, in the order in which they were written.
func leading(words []word, most int) []word {
	slices.SortFunc(words, func(a, b word) int { return cmp.Or(int(b.key&0xff)-int(a.key&0xff), int(a.place-b.place)) })
	words = words[:min(most, len(words))]
	slices.SortFunc(words, func(a, b word) int { return int(a.place - b.place) })
	return words
}
