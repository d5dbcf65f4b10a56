package watch

import (
	"strings"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// Matching takes up to a hundred times the memory of the text, so a text
// longer than a book is read and matched in pieces.
const (
	pieceBytes   = 1 << 20
	longestLabel = 64 << 10 // of the title and the author, which go with every piece
)

func isLong(it item.Item, own []string) bool {
	size := len(it.Title) + len(it.Author)
	for _, stretch := range own {
		size += len(stretch)
	}
	return size > pieceBytes
}

// readLong keeps only the terms, the layout, and where the pieces are.
func readLong(it item.Item, own []string) *Reading {
	it.Title, it.Author = it.Title[:cutWithin(it.Title, longestLabel)], it.Author[:cutWithin(it.Author, longestLabel)]
	r := &Reading{item: it, pieces: inPieces(own)}
	for _, piece := range r.pieces {
		part := readWhole(it, piece)
		// The pieces' sentences share numbers, which like a shared hash only causes needless reading.
		r.layout = append(r.layout, part.Layout()...)
		for _, term := range part.terms {
			r.intern(term)
		}
	}
	return r
}

func inPieces(own []string) [][]string {
	pieces, size := [][]string{nil}, 0
	for _, rest := range own {
		for rest != "" {
			n := cutWithin(rest, pieceBytes)
			if size += n; size > pieceBytes {
				pieces, size = append(pieces, nil), n
			}
			last := &pieces[len(pieces)-1]
			*last, rest = append(*last, rest[:n]), rest[n:]
		}
	}
	return pieces
}

// cutWithin returns where to cut s to most bytes: between paragraphs, or else between sentences.
func cutWithin(s string, most int) int {
	if len(s) <= most {
		return len(s)
	}
	for most > 0 && !utf8.RuneStart(s[most]) {
		most--
	}
	from := max(most-8<<10, 0)
	if i := strings.LastIndex(s[from:most], "\n\n"); i > 0 {
		return from + i
	}
	if spans := text.SentenceSpans(s[from:most]); len(spans) > 1 {
		return from + spans[len(spans)-1][0]
	}
	return max(most, 1)
}

// matchLong gives what Match would for the whole: its trips, or else the best passage.
func (x *Index) matchLong(r *Reading) (found []Finding) {
	ruled, best := map[string][]Finding{}, map[string]Finding{}
	for _, piece := range r.pieces {
		for _, f := range x.Match(readWhole(r.item, piece)) {
			if f.Rule != "" {
				ruled[f.Key] = append(ruled[f.Key], f)
			} else if f.Score > best[f.Key].Score {
				best[f.Key] = f
			}
		}
	}
	for _, e := range x.entries {
		if passage, related := best[e.key]; related && ruled[e.key] == nil {
			found = append(found, passage)
		}
		found = append(found, eachOnce(ruled[e.key])...)
	}
	return found
}
