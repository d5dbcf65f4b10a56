package text

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// foldWord removes case, accents and typographic variation.
func foldWord(s string) string {
	if utf8.RuneCountInString(s) == len(s) {
		return strings.ToLower(s)
	}
	var b strings.Builder
	for _, r := range norm.NFKD.String(s) {
		r = unicode.ToLower(r)
		if plain, ok := plainLetters()[r]; ok {
			b.WriteString(plain)
		} else if !droppedInFolding(r) {
			b.WriteRune(r)
		}
	}
	return norm.NFC.String(b.String())
}

// droppedInFolding reports whether r is an accent, a vowel point that writers
// usually omit, or invisible. The marks of other scripts are part of the spelling.
func droppedInFolding(r rune) bool {
	return unicode.IsMark(r) && (r < 0x0700 || unicode.Is(unicode.Variation_Selector, r)) || unicode.Is(unicode.Cf, r)
}

// TermLetters keeps what a search index takes for part of a word. It drops
// thousands separators and spells out the decimal point.
func TermLetters(word string) string {
	if !strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf || !IsAlnum(byte(r)) }) {
		return word
	}
	var b strings.Builder
	for i, r := range word {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r):
			b.WriteRune(r)
		case r == '.' || r == ',' && DigitRunEnd(word, i+1) != i+4:
			b.WriteString("dot")
		}
	}
	return b.String()
}

// plainLetters holds the letters that Unicode does not decompose.
var plainLetters = sync.OnceValue(func() map[rune]string {
	return map[rune]string{'ß': "ss", 'ł': "l", 'ø': "o", 'đ': "d", 'ð': "d", 'þ': "th", 'æ': "ae", 'œ': "oe",
		'ı': "i", 'ħ': "h", 'ς': "σ", '’': "'", 'ʼ': "'"}
})
