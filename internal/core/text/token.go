// Package text cuts prose into words, in any script. What a word means is left to a Language.
package text

import (
	"sync/atomic"
	"unicode"
	"unicode/utf8"
)

// A Language says what words mean. Its zero value must be ready for use.
type Language interface {
	// Term returns the stem of a folded word, and whether it is a function word.
	Term(word string) (term string, stop bool)
	// MayCount reports whether a word could be part of an amount.
	MayCount(word string) bool
	// EndsOrdinal reports whether letters after a numeral belong to it, as in "1st".
	EndsOrdinal(letters string) bool
}

// A Cutter cuts text into the tokens of one language. It caches the words that it has
// read, needs no lock and cannot grow. The zero value is ready for use.
type Cutter[L Language] struct {
	language L
	// forms keeps the two latest spellings of each hash.
	forms [1 << formCacheBits][2]atomic.Pointer[form]
	// plain has the short lower-case words, and answers with one read of memory where forms takes three.
	plain [1 << plainCacheBits][4]atomic.Uint64
}

// A Token is one word of a text. Tokens of scripts written without spaces are
// overlapping pairs of characters.
type Token struct {
	Start, End int       // byte offsets
	Word       string    // lower case, without accents
	Term       string    // Word's stem: the same for all its inflections
	Stop       bool      // a function word, which says nothing about a subject
	Counts     bool      // it could be part of an amount
	letters    plainWord // of a plain word, until it is read
}

// AppendTokens appends the words of s to tokens.
func (c *Cutter[L]) AppendTokens(tokens []Token, s string) []Token {
	all := c.appendTokens(tokens, s, nil)
	c.readPlainWords(s, all[len(tokens):])
	return all
}

// AppendWanted is AppendTokens, but leaves Word and Term empty where unwanted says so. It keeps
// to a corner of the cache: a hook reads few words, and pays for each page that it touches.
func (c *Cutter[L]) AppendWanted(tokens []Token, s string, unwanted func(spelling string) bool) []Token {
	return c.appendTokens(tokens, s, unwanted)
}

func (c *Cutter[L]) appendTokens(tokens []Token, s string, unwanted func(string) bool) []Token {
	for i := 0; i < len(s); {
		if b := s[i]; b >= utf8.RuneSelf {
			r, size := utf8.DecodeRuneInString(s[i:])
			if unspaced(r) {
				tokens, i = c.appendPairs(tokens, s, i)
				continue
			}
			if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
				i += size
				continue
			}
		} else if !IsAlnum(b) {
			i++
			continue
		}
		const cornerBits = 9
		if unwanted == nil {
			tokens = append(tokens, c.unread(s, i))
		} else if end := c.WordEnd(s, i); unwanted(s[i:end]) {
			tokens = append(tokens, Token{Start: i, End: end})
		} else {
			tokens = append(tokens, c.formWithin(cornerBits, s[i:end]).token(i, end))
		}
		i = tokens[len(tokens)-1].End
	}
	return tokens
}

// IsDigit reports whether c is an ASCII digit.
func IsDigit(c byte) bool { return c-'0' < 10 }

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return c|0x20-'a' < 26 }

// IsAlnum reports whether c is either.
func IsAlnum(c byte) bool { return IsLetter(c) || IsDigit(c) }

// IsLower reports whether c is a small ASCII letter.
func IsLower(c byte) bool { return c-'a' < 26 }

// Word reads one word that has been cut out already.
func (c *Cutter[L]) Word(spelling string) Token { return c.formOf(spelling).token(0, len(spelling)) }

func continuesWord(r rune, rest string) bool {
	switch r {
	case '\'', '’', '\u00ad', '\u200c', '\u200d': // apostrophes, soft hyphen, joiners
		next, _ := utf8.DecodeRuneInString(rest)
		return unicode.IsLetter(next) && !unspaced(next)
	}
	return !unspaced(r) && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || '₀' <= r && r <= '₉')
}

// NumeralEnd returns the end of a numeral such as 90,000 or 2.9 or 2,9.
func NumeralEnd(s string, i int) int {
	for first := true; ; first = false {
		i = DigitRunEnd(s, i)
		if i == len(s) || s[i] != '.' && s[i] != ',' {
			return i
		}
		n := DigitRunEnd(s, i+1) - i - 1
		if n == 0 || s[i] == ',' && (n > 3 || n < 3 && !first && !groupedInPairs(s[i:])) {
			return i
		}
		i++
	}
}

// groupedInPairs reports whether s goes on as India's 1,20,45,000 does after its first pair.
func groupedInPairs(s string) bool {
	for range 4 {
		if s == "" || s[0] != ',' {
			return false
		}
		end := DigitRunEnd(s, 1)
		if end != len(",45") {
			return end == len(",000")
		}
		s = s[end:]
	}
	return false
}

// DigitRunEnd returns the end of the digits that start at s[i].
func DigitRunEnd(s string, i int) int {
	for i < len(s) && IsDigit(s[i]) {
		i++
	}
	return i
}

// startsWithUnit reports whether s, which follows a numeral, opens with a word
// of its own, so that "5MB" reads as "5 MB" while "90k" and "1st" stay whole.
func (c *Cutter[L]) startsWithUnit(s string) bool {
	n := 0
	for n < len(s) && IsLetter(s[n]) {
		n++
	}
	if n < 2 || n < len(s) && IsDigit(s[n]) {
		return false
	}
	return !c.language.EndsOrdinal(s[:n])
}

// unspaced reports whether r is a letter of a script whose words cannot be
// told apart by spaces.
func unspaced(r rune) bool {
	if r < 0x0e00 || 0x1900 <= r && r < 0x2e80 {
		return false
	}
	return r == 'ー' || r == 'ｰ' || unicode.IsLetter(r) && unicode.In(r, unicode.Han, unicode.Hiragana,
		unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// appendPairs appends each pair of neighbours in the unspaced run at s[i], or
// its only character, and returns the end of the run.
func (c *Cutter[L]) appendPairs(tokens []Token, s string, i int) ([]Token, int) {
	end := characterEnd(s, i)
	for lone := true; ; lone = false {
		next := characterEnd(s, end)
		if next > end || lone {
			tokens = append(tokens, c.formOf(s[i:next]).token(i, next))
		}
		if next == end {
			return tokens, end
		}
		i, end = end, next
	}
}

// characterEnd returns the end of the unspaced letter at s[i] with its marks,
// or i if there is none.
func characterEnd(s string, i int) int {
	r, size := utf8.DecodeRuneInString(s[i:])
	for ok := unspaced(r); ok; ok = unicode.IsMark(r) || r == 'ﾞ' || r == 'ﾟ' || 0x1160 <= r && r <= 0x11ff {
		i += size
		r, size = utf8.DecodeRuneInString(s[i:])
	}
	return i
}

// WordEnd returns the end of the word that starts at s[start].
func (c *Cutter[L]) WordEnd(s string, start int) int {
	i := start
	if IsDigit(s[i]) {
		i = NumeralEnd(s, i)
		if c.startsWithUnit(s[i:]) {
			return i
		}
	}
	for i < len(s) {
		b := s[i]
		switch {
		case IsAlnum(b):
			i++
		case b == '.' && IsDigit(s[i-1]) && i+1 < len(s) && IsDigit(s[i+1]):
			i++
		case b < utf8.RuneSelf && b != '\'':
			return i
		default:
			r, size := utf8.DecodeRuneInString(s[i:])
			if !continuesWord(r, s[i+size:]) {
				return i
			}
			i += size
		}
	}
	return i
}
