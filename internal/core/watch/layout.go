package watch

import "encoding/binary"

// A Layout says where an item has each of its terms, in about six bytes a term.
// It is a stored format: a change to it, or to how text is cut into sentences
// and terms, needs a migration that empties the concordance.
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

// Layout returns what a Concordance keeps of the item.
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
