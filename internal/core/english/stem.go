package english

import (
	"strings"

	"github.com/blevesearch/snowballstem"

	"github.com/mindful-harness/mindful-harness/internal/core/text"

	snowball "github.com/blevesearch/snowballstem/english"
)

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
	word = text.TermLetters(word)
	if word == "" {
		return "the", true // a letter that folds to nothing counts as a function word
	}
	if base, ok := irregularForms()[word]; ok {
		word = base
	}
	if stopWords()[word] {
		return word, true
	}
	if text.IsDigit(word[0]) || !text.IsLetter(word[0]) {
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
	snowball.Stem(env)
	return env.Current()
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
