package text

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
	"unicode/utf8"
)

// longestWord is the length, in characters, past which a token is taken for
// encoded data.
const longestWord = 42

// A form is what one spelling reads as.
type form struct {
	key                  uint64
	spelling, word, term string
	stop, counts         bool
}

func newForm(spelling string, key uint64) *form {
	f := &form{key: key, spelling: spelling, word: foldWord(spelling)}
	if utf8.RuneCountInString(spelling) > longestWord {
		f.term, f.stop = termLetters(f.word), true
	} else {
		f.term, f.stop = termOf(f.word)
	}
	f.counts = mayCount(f.word)
	return f
}

func (f *form) token(start, end int) Token {
	return Token{Start: start, End: end, Word: f.word, Term: f.term, Stop: f.stop, counts: f.counts}
}

const (
	formCacheBits = 15
	keyBytes      = 8
	scatter       = 0x9e3779b97f4a7c15 // Fibonacci hashing
)

// formCache has what plainCache cannot. It keeps the two latest spellings of
// each hash, so it needs no lock and cannot grow.
var (
	formCache [1 << formCacheBits][2]atomic.Pointer[form]
	formSeed  = maphash.MakeSeed()
)

// EmptyCache lets go of the spellings that have been read, which take some megabytes.
func EmptyCache() {
	for i := range formCache {
		formCache[i][0].Store(nil)
		formCache[i][1].Store(nil)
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

func formOf(spelling string) *form { return formWithin(formCacheBits, spelling) }

// formWithin uses only the first 1<<bits places of the cache.
func formWithin(bits uint8, spelling string) *form {
	if len(spelling) > longestWord && utf8.RuneCountInString(spelling) > longestWord {
		return newForm(spelling, 0)
	}
	key := keyOf(spelling)
	slots := &formCache[key*scatter>>(64-bits)]
	latest := slots[0].Load()
	if latest.is(spelling, key) {
		return latest
	}
	f := slots[1].Load()
	if !f.is(spelling, key) {
		f = newForm(strings.Clone(spelling), key) // or the cache would keep the whole text alive
	}
	slots[1].Store(latest)
	slots[0].Store(f)
	return f
}
