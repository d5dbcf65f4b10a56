package rank

import (
	"hash/fnv"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A Sketch is enough of a document that has no author or thread to tell, for
// most queries, that it cannot answer them.
type Sketch struct {
	terms  bits
	length int
}

// bits is a Bloom filter.
type bits [8]uint64

func bitsOf(term string) (b bits) {
	h := fnv.New64a()
	_, _ = h.Write([]byte(term)) // a hash never fails
	for sum, i := h.Sum64(), 0; i < 3; sum, i = sum>>9, i+1 {
		b[sum>>6&7] |= 1 << (sum & 63)
	}
	return b
}

func (b *bits) has(term bits) bool {
	for i := range b {
		if b[i]&term[i] != term[i] {
			return false
		}
	}
	return true
}

// SketchOf sketches a document's texts.
func SketchOf(texts []string) *Sketch {
	s := &Sketch{}
	for _, passage := range texts {
		for _, t := range text.Tokens(passage) {
			if t.Stop {
				continue
			}
			s.length++
			first, second, _ := text.Characters(t.Term)
			for _, term := range [...]string{t.Term, first, second} {
				for i, word := range bitsOf(term) {
					s.terms[i] |= word
				}
			}
		}
	}
	return s
}

// A Crowd is the documents that were not read. They still count towards the usual length.
type Crowd struct{ documents, length int }

// Passes reports whether the document is sure to score nothing, and if so adds it to unread.
func (q *Query) Passes(s *Sketch, unread *Crowd) bool {
	if q.literal || len(q.dates) > 0 || slices.ContainsFunc(q.bits, s.terms.has) {
		return false
	}
	unread.documents++
	unread.length += s.length
	return true
}
