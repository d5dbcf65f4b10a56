package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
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

func termOf(word string) (term string, stop bool) {
	if head, tail, ok := strings.Cut(word, "'"); ok {
		switch {
		case head == "l" || head == "d" || head == "qu":
			word = tail
		case tail == "s" || tail == "ll" || tail == "re" || tail == "ve" || tail == "d" || tail == "m":
			word = head
		default:
			word = strings.TrimSuffix(word, "'s")
		}
	}
	word = termLetters(word)
	if word == "" {
		return "the", true // a letter that folds to nothing counts as a function word
	}
	if base, ok := irregularForms()[word]; ok {
		word = base
	}
	if stopWords()[word] {
		return word, true
	}
	if asciiDigit(word[0]) || !asciiLetter(word[0]) {
		return word, false
	}
	return stem(americanSpelling(word)), false
}

func stem(word string) string {
	const lastLetters = "cdegilmnrsty" // of the endings that the stemmer knows
	if strings.IndexByte(lastLetters, word[len(word)-1]) < 0 {
		return word
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// termLetters keeps what a search index takes for part of a word. It drops
// thousands separators and spells out the decimal point.
func termLetters(word string) string {
	if !strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf || !asciiAlnum(byte(r)) }) {
		return word
	}
	var b strings.Builder
	for i, r := range word {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r):
			b.WriteRune(r)
		case r == '.' || r == ',' && digitRunEnd(word, i+1) != i+4:
			b.WriteString("dot")
		}
	}
	return b.String()
}

// americanSpelling respells the British forms that the stemmer keeps apart.
func americanSpelling(word string) string {
	letters := lettersOf(word)
	for _, r := range britishSpellings() {
		if r.letters&^letters != 0 {
			continue
		}
		if before, after, ok := strings.Cut(word, r.british); ok {
			return before + r.american + after
		}
	}
	return word
}

type respelling struct {
	british, american string
	letters           uint32 // of british
}

// lettersOf has a bit for each letter of word, so that most searches need not be made.
func lettersOf(word string) (letters uint32) {
	for i := range len(word) {
		letters |= 1 << (word[i] % 32)
	}
	return letters
}
