// Package text splits prose into sentences, terms and numbers.
package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Token is one word of a text. Tokens of scripts written without spaces are
// overlapping pairs of characters.
type Token struct {
	Start, End int       // byte offsets
	Word       string    // lower case, without accents
	Term       string    // Word's stem: the same for all its inflections
	Stop       bool      // a function word, which says nothing about a subject
	counts     bool      // see mayCount
	letters    plainWord // of a plain word, until it is read
}

// Tokens returns the words of s in order.
func Tokens(s string) []Token {
	return AppendTokens(make([]Token, 0, len(s)/5+1), s)
}

// AppendTokens appends the words of s to tokens.
func AppendTokens(tokens []Token, s string) []Token {
	all := appendTokens(tokens, s, nil)
	readPlainWords(s, all[len(tokens):])
	return all
}

func appendTokens(tokens []Token, s string, wanted *Initials) []Token {
	for i := 0; i < len(s); {
		if c := s[i]; c >= utf8.RuneSelf {
			r, size := utf8.DecodeRuneInString(s[i:])
			if unspaced(r) {
				tokens, i = appendPairs(tokens, s, i)
				continue
			}
			if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
				i += size
				continue
			}
		} else if !asciiAlnum(c) {
			i++
			continue
		}
		if wanted == nil {
			tokens = append(tokens, unread(s, i))
		} else {
			tokens = append(tokens, wanted.token(s, i, wordEnd(s, i)))
		}
		i = tokens[len(tokens)-1].End
	}
	return tokens
}

// Terms returns the terms of s in order, without stop words. A term has only
// letters, digits and marks, so it can go into a search index as it is.
func Terms(s string) []string {
	var terms []string
	for _, t := range Tokens(s) {
		if !t.Stop {
			terms = append(terms, t.Term)
		}
	}
	return terms
}

func asciiDigit(c byte) bool  { return c-'0' < 10 }
func asciiLetter(c byte) bool { return c|0x20-'a' < 26 }
func asciiAlnum(c byte) bool  { return asciiLetter(c) || asciiDigit(c) }

// wordEnd returns the end of the word that starts at s[start].
func wordEnd(s string, start int) int {
	i := start
	if asciiDigit(s[i]) {
		i = numeralEnd(s, i)
		if startsWithUnit(s[i:]) {
			return i
		}
	}
	for i < len(s) {
		c := s[i]
		switch {
		case asciiAlnum(c):
			i++
		case c == '.' && asciiDigit(s[i-1]) && i+1 < len(s) && asciiDigit(s[i+1]):
			i++
		case c < utf8.RuneSelf && c != '\'':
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

func continuesWord(r rune, rest string) bool {
	switch r {
	case '\'', '’', '\u00ad', '\u200c', '\u200d': // apostrophes, soft hyphen, joiners
		next, _ := utf8.DecodeRuneInString(rest)
		return unicode.IsLetter(next) && !unspaced(next)
	}
	return !unspaced(r) && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || '₀' <= r && r <= '₉')
}

// numeralEnd returns the end of a numeral such as 90,000 or 2.9 or 2,9.
func numeralEnd(s string, i int) int {
	for first := true; ; first = false {
		i = digitRunEnd(s, i)
		if i == len(s) || s[i] != '.' && s[i] != ',' {
			return i
		}
		n := digitRunEnd(s, i+1) - i - 1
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
		end := digitRunEnd(s, 1)
		if end != len(",45") {
			return end == len(",000")
		}
		s = s[end:]
	}
	return false
}

func digitRunEnd(s string, i int) int {
	for i < len(s) && asciiDigit(s[i]) {
		i++
	}
	return i
}

// startsWithUnit reports whether s, which follows a numeral, opens with a word
// of its own, so that "5MB" reads as "5 MB" while "90k" and "1st" stay whole.
func startsWithUnit(s string) bool {
	n := 0
	for n < len(s) && asciiLetter(s[n]) {
		n++
	}
	if n < 2 || n < len(s) && asciiDigit(s[n]) {
		return false
	}
	switch strings.ToLower(s[:n]) {
	case "st", "nd", "rd", "th":
		return false
	}
	return true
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
func appendPairs(tokens []Token, s string, i int) ([]Token, int) {
	end := characterEnd(s, i)
	for lone := true; ; lone = false {
		next := characterEnd(s, end)
		if next > end || lone {
			tokens = append(tokens, formOf(s[i:next]).token(i, next))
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

// IsStopTerm reports whether a token with this term may be a stop word, and so
// be missing from a search index.
func IsStopTerm(term string) bool {
	return stopWords()[term] || utf8.RuneCountInString(term) > longestWord
}
