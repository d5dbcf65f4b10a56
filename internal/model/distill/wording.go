package distill

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

const (
	absolutes = "always never definitely certainly undoubtedly unquestionably indisputably undeniably obviously " +
		"absolutely inevitably inevitable impossible guaranteed proves"
	// hedges make an absolute word that follows in the same clause conditional, as in "may never".
	hedges = "could may might perhaps possibly if whether unless not almost nearly seems says said claims"
)

// CheckWording refuses text from a model that leaves no room for being wrong, unless
// it repeats a phrase from theirs, which others wrote. It knows English only.
func CheckWording(theirs []string, texts ...string) error {
	for _, text := range texts {
		for clause := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(".,;:!?\n", r) }) {
			words := wordsOf(clause)
			for i, word := range words {
				if among(word, hedges) || strings.HasSuffix(word, "n't") {
					break
				}
				if among(word, absolutes) && !borrowed(theirs, words, i) {
					return fault.Invalid(fmt.Sprintf("%q is absolute wording", word), `say "could be" or "so far"`)
				}
			}
		}
	}
	return nil
}

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func wordsOf(s string) []string {
	s = strings.ReplaceAll(strings.ToLower(s), "’", "'")
	words := strings.FieldsFunc(s, func(r rune) bool { return r != '\'' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i := range words {
		words[i] = strings.Trim(words[i], "'")
	}
	return words
}

// borrowed reports whether theirs has the word at i beside the same neighbour.
func borrowed(theirs, words []string, i int) bool {
	return slices.ContainsFunc(theirs, func(text string) bool {
		source := " " + strings.Join(wordsOf(text), " ") + " "
		has := func(from int) bool {
			return from >= 0 && from+1 < len(words) && strings.Contains(source, " "+words[from]+" "+words[from+1]+" ")
		}
		return has(i-1) || has(i)
	})
}
