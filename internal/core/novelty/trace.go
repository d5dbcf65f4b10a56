// Package novelty compares each item with a bounded window of earlier ones, and
// groups those that resemble each other into categories. Apart from a
// category's name, all that it keeps is hashes.
package novelty

import "slices"

// A key is a term's hash in its upper 24 bits, and the term's weight in the rest.
type key uint32

func (k key) term() uint32    { return uint32(k >> 8) }
func (k key) weight() float32 { return float32(k & 0xff) }

// A trace is what the window keeps of an item. Its layout is stored.
type trace struct {
	ID       int64 // 0 in an empty slot
	Turn     int64 // counts up as traces are added
	Written  int64 // Unix seconds
	Identity uint32
	Signer   uint32 // its author, if it has a title too
	Strand   strand
	Keys     [keysKept]key // ascending, then zeros
}

func (t *trace) keys() []key {
	if end := slices.Index(t.Keys[:], 0); end >= 0 {
		return t.Keys[:end]
	}
	return t.Keys[:]
}

// A strand has the hashes by which items are known to be one conversation.
type strand struct {
	Thread  uint32 `json:"thread"`
	Subject uint32 `json:"subject,omitempty"`
}

func (s strand) same(other strand) bool {
	return s.Thread == other.Thread || s.Subject != 0 && s.Subject == other.Subject
}

// hash is FNV-1a. Hashes are stored, so it must not change.
func hash(s string) uint32 {
	h := uint32(2166136261)
	for i := range len(s) {
		h = (h ^ uint32(s[i])) * 16777619
	}
	return h
}

func termHash(term string) uint32 { return hash(term) * 2654435761 >> 8 }
