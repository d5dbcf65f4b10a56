package english

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

const (
	// compoundHeads and compoundTails are nearly always joined to another word by a hyphen.
	compoundHeads = "self non well ill half cross full part long short high low third first second all e x two three four five multi anti semi quasi"
	compoundTails = "based free party term level time related driven specific friendly wide facing scale source year month day week hour end out up off only"
	// closedHeads and closedTails are words that more often make one word with their neighbour.
	closedHeads = "with there where here how what when some any every over under out for fore up down in on no not be can may"
	closedTails = "able less ship ward wise fore thing one body self ever work book"
)

// IsCompound guesses whether a hyphen between two halves belongs to the word, or only broke it at a line's end.
func IsCompound(head, tail string) bool {
	last, _ := utf8.DecodeLastRuneInString(head)
	first, _ := utf8.DecodeRuneInString(tail)
	if unicode.IsDigit(last) || unicode.IsDigit(first) || unicode.IsUpper(first) != unicode.IsUpper(last) && len(head) > 1 || strings.Contains(head+tail, "-") {
		return true
	}
	head, tail = strings.ToLower(head), strings.ToLower(tail)
	isWord := func(half string) bool { return len(half) >= 4 && isListed(half) }
	switch {
	case text.Among(head, closedHeads) || text.Among(tail, closedTails):
		return false
	case text.Among(head, compoundHeads):
		return len(tail) >= 5 || isWord(tail) || text.Among(tail, compoundTails)
	}
	return text.Among(tail, compoundTails) && (len(tail) > 3 || isWord(head)) || isWord(head) && isWord(tail)
}
