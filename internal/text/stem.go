package text

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// longestWord is the length, in characters, past which a token is taken for
// encoded data.
const longestWord = 42

// A form is what one spelling reads as.
type form struct {
	spelling, word, term string
	stop                 bool
}

// formCache keeps the two latest spellings of each hash, so it needs no lock
// and cannot grow.
var (
	formCache [1 << 15][2]atomic.Pointer[form]
	formSeed  = maphash.MakeSeed()
)

func formOf(spelling string) *form {
	if len(spelling) > longestWord && utf8.RuneCountInString(spelling) > longestWord {
		word := foldWord(spelling)
		return &form{word: word, term: termLetters(word), stop: true}
	}
	slots := &formCache[maphash.String(formSeed, spelling)%uint64(len(formCache))]
	latest := slots[0].Load()
	if latest != nil && latest.spelling == spelling {
		return latest
	}
	if f := slots[1].Load(); f != nil && f.spelling == spelling {
		return f
	}
	f := &form{spelling: strings.Clone(spelling)} // or the cache would keep the whole text alive
	f.word = foldWord(f.spelling)
	f.term, f.stop = termOf(f.word)
	slots[1].Store(latest)
	slots[0].Store(f)
	return f
}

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
	env := snowballstem.NewEnv(americanSpelling(word))
	english.Stem(env)
	return env.Current(), false
}

// termLetters keeps what a search index takes for part of a word. It drops
// thousands separators and spells out the decimal point.
func termLetters(word string) string {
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
	for _, pair := range britishSpellings() {
		if i := strings.Index(word, pair[0]); i >= 0 {
			return word[:i] + pair[1] + word[i+len(pair[0]):]
		}
	}
	return word
}
