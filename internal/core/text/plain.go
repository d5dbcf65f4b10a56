package text

import (
	"strings"
	"sync/atomic"
)

// A plain word is a few lower-case ASCII letters, as most words are. Its term is
// nearly always its own start, so all that it reads as fits in a number: five
// bits for each letter, and below them these.
type plainWord uint64

const (
	plainTermLength plainWord = 1<<4 - 1 // zero if the term is not the word's start
	plainStop       plainWord = 1 << 4
	plainCounts     plainWord = 1 << 5

	plainTraitBits = 6
	longestPlain   = (64 - plainTraitBits) / 5
	plainCacheBits = 15
)

// plainCache answers with one read of memory, where formCache takes three.
var plainCache [1 << plainCacheBits][4]atomic.Uint64

func (letters plainWord) slots() *[4]atomic.Uint64 {
	return &plainCache[uint64(letters)*scatter>>(64-plainCacheBits)]
}

// unread returns the word that starts at s[start]. If it is plain, it is left to readPlainWords.
func unread(s string, start int) Token {
	var letters plainWord
	end := start
	for ; end < len(s) && lower(s[end]); end++ {
		letters = letters<<5 | plainWord(s[end]&31)
	}
	ended := end == len(s) || s[end] == ' ' || end > start && wordEnd(s, end-1) == end
	if ended && end-start <= longestPlain {
		return Token{Start: start, End: end, letters: letters}
	}
	end = wordEnd(s, start)
	return formOf(s[start:end]).token(start, end)
}

// readPlainWords completes the tokens of s that were left unread.
func readPlainWords(s string, tokens []Token) {
	for i := range tokens {
		tokens[i].letters.slots()[0].Load() // so that the waits for memory overlap
	}
	for i := range tokens {
		t := &tokens[i]
		if t.letters == 0 {
			continue
		}
		word := s[t.Start:t.End]
		if p := readPlain(word, t.letters); p&plainTermLength > 0 {
			t.Word, t.Term, t.Stop, t.counts, t.letters = word, word[:p&plainTermLength], p&plainStop != 0, p&plainCounts != 0, 0
		} else {
			*t = formOf(word).token(t.Start, t.End)
		}
	}
}

// readPlain returns what word, which has these letters, reads as.
func readPlain(word string, letters plainWord) plainWord {
	slots := letters.slots()
	free := int(letters) % len(slots)
	for i := range slots {
		known := plainWord(slots[i].Load())
		if known>>plainTraitBits == letters {
			return known
		}
		if known == 0 {
			free = i
			break
		}
	}
	read := letters << plainTraitBits
	term, stop := termOf(word)
	if strings.HasPrefix(word, term) {
		read |= plainWord(len(term))
	}
	if stop {
		read |= plainStop
	}
	if mayCount(word) {
		read |= plainCounts
	}
	slots[free].Store(uint64(read))
	return read
}
