package text

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
	"unicode/utf8"
)

// LongestWord is the length, in characters, past which a token is taken for
// encoded data.
const LongestWord = 42

// A form is what one spelling reads as.
type form struct {
	key                  uint64
	spelling, word, term string
	stop, counts         bool
}

func (c *Cutter[L]) newForm(spelling string, key uint64) *form {
	f := &form{key: key, spelling: spelling, word: foldWord(spelling)}
	if utf8.RuneCountInString(spelling) > LongestWord {
		f.term, f.stop = TermLetters(f.word), true
	} else {
		f.term, f.stop = c.language.Term(f.word)
	}
	f.counts = c.language.MayCount(f.word)
	return f
}

func (f *form) token(start, end int) Token {
	return Token{Start: start, End: end, Word: f.word, Term: f.term, Stop: f.stop, Counts: f.counts}
}

const (
	formCacheBits = 15
	keyBytes      = 8
	scatter       = 0x9e3779b97f4a7c15 // Fibonacci hashing
)

var formSeed = maphash.MakeSeed()

// EmptyCache lets go of the spellings that have been read, which take some megabytes.
func (c *Cutter[L]) EmptyCache() {
	for i := range c.forms {
		c.forms[i][0].Store(nil)
		c.forms[i][1].Store(nil)
	}
}

// keyOf returns a short spelling's own bytes, and a hash of a longer one.
func keyOf(spelling string) (key uint64) {
	if len(spelling) > keyBytes {
		return maphash.String(formSeed, spelling)
	}
	for i := range len(spelling) {
		key = key<<8 | uint64(spelling[i])
	}
	return key
}

func (f *form) is(spelling string, key uint64) bool {
	return f != nil && f.key == key && len(f.spelling) == len(spelling) && (len(spelling) <= keyBytes || f.spelling == spelling)
}

func (c *Cutter[L]) formOf(spelling string) *form { return c.formWithin(formCacheBits, spelling) }

// formWithin uses only the first 1<<bits places of the cache.
func (c *Cutter[L]) formWithin(bits uint8, spelling string) *form {
	if len(spelling) > LongestWord && utf8.RuneCountInString(spelling) > LongestWord {
		return c.newForm(spelling, 0)
	}
	key := keyOf(spelling)
	slots := &c.forms[key*scatter>>(64-bits)]
	latest := slots[0].Load()
	if latest.is(spelling, key) {
		return latest
	}
	f := slots[1].Load()
	if !f.is(spelling, key) {
		f = c.newForm(strings.Clone(spelling), key) // or the cache would keep the whole text alive
	}
	slots[1].Store(latest)
	slots[0].Store(f)
	return f
}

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

func (c *Cutter[L]) slotsOf(letters plainWord) *[4]atomic.Uint64 {
	return &c.plain[uint64(letters)*scatter>>(64-plainCacheBits)]
}

// unread returns the word that starts at s[start]. If it is plain, it is left to readPlainWords.
func (c *Cutter[L]) unread(s string, start int) Token {
	var letters plainWord
	end := start
	for ; end < len(s) && IsLower(s[end]); end++ {
		letters = letters<<5 | plainWord(s[end]&31)
	}
	ended := end == len(s) || s[end] == ' ' || end > start && c.WordEnd(s, end-1) == end
	if ended && end-start <= longestPlain {
		return Token{Start: start, End: end, letters: letters}
	}
	end = c.WordEnd(s, start)
	return c.formOf(s[start:end]).token(start, end)
}

// readPlainWords completes the tokens of s that were left unread.
func (c *Cutter[L]) readPlainWords(s string, tokens []Token) {
	for i := range tokens {
		c.slotsOf(tokens[i].letters)[0].Load() // so that the waits for memory overlap
	}
	for i := range tokens {
		t := &tokens[i]
		if t.letters == 0 {
			continue
		}
		word := s[t.Start:t.End]
		if p := c.readPlain(word, t.letters); p&plainTermLength > 0 {
			t.Word, t.Term, t.Stop, t.Counts, t.letters = word, word[:p&plainTermLength], p&plainStop != 0, p&plainCounts != 0, 0
		} else {
			*t = c.formOf(word).token(t.Start, t.End)
		}
	}
}

// readPlain returns what word, which has these letters, reads as.
func (c *Cutter[L]) readPlain(word string, letters plainWord) plainWord {
	slots := c.slotsOf(letters)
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
	term, stop := c.language.Term(word)
	if strings.HasPrefix(word, term) {
		read |= plainWord(len(term))
	}
	if stop {
		read |= plainStop
	}
	if c.language.MayCount(word) {
		read |= plainCounts
	}
	slots[free].Store(uint64(read))
	return read
}
