package english

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
)

const technicalMarks = "_={}<>\\|~@^"

// IsProse tells words written for a reader from code, logs and addresses.
func IsProse(s string) bool {
	if !strings.ContainsAny(s, technicalMarks+"(:/") {
		return !isProgressLine(s)
	}
	var fields, technical, technicalBytes int
	for field := range strings.FieldsSeq(s) {
		fields++
		if field[0] < utf8.RuneSelf && isTechnical(field) {
			technical, technicalBytes = technical+1, technicalBytes+len(field)
		}
	}
	mostlyTechnical := technicalBytes*2 > len(s) || technical > 1 && (technical*5 > fields || technicalBytes*4 > len(s))
	return !mostlyTechnical && !isProgressLine(s)
}

func isTechnical(field string) bool {
	call := strings.IndexByte(field, '(')
	return strings.ContainsAny(strings.Trim(field, "_`"), technicalMarks) || call > 0 && !strings.HasPrefix(field[call:], "(s)") ||
		strings.Contains(field, "::") || strings.Count(field, "/") > 1
}

// isProgressLine reports whether s reads like "checking tests ... OK".
func isProgressLine(s string) bool {
	step, outcome, dotted := strings.Cut(s, " ...")
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(step, "*-# "))
	return dotted && unicode.IsLower(first) && outcome == strings.ToUpper(outcome)
}

// IsStatement tells a sentence from a greeting, a signature or a line of an address.
func IsStatement(s Sentence) bool {
	const longestCourtesy = 8 // words
	switch s.tokens[0].Word {
	case "hi", "hello", "hey", "dear", "thanks", "thank", "cheers", "regards", "sincerely":
		if len(s.tokens) <= longestCourtesy && FirstUnit(s.text) == "" {
			return false
		}
	}
	plain := 0 // words that are neither names nor numbers
	for _, t := range s.tokens {
		if first, _ := utf8.DecodeRuneInString(s.text[t.Start:]); unicode.IsLetter(first) && !unicode.IsUpper(first) {
			plain++
		}
	}
	stopped := strings.ContainsAny(s.text[s.tokens[len(s.tokens)-1].End:], ".!?。")
	return plain >= 2 || stopped && (plain == 1 || len(s.tokens) > longestCourtesy) || FirstUnit(s.text) != ""
}

// isEnglish reports whether a fair share of a sentence's words are everyday English ones. A short one is taken to be.
func isEnglish(s Sentence) bool {
	words, everyday := 0, 0
	for _, t := range s.tokens {
		if !IsNumeral(t.Word) {
			words++
		}
		if t.Stop || listedWeights()[t.Term] > 0 {
			everyday++
		}
	}
	return words < 3 || everyday*3 > words
}

// FirstUnit returns the unit of the first amount in s that has one.
func FirstUnit(s string) string {
	for _, q := range Quantities(s) {
		if q.Unit != "" {
			return q.Unit
		}
	}
	return ""
}

// HasAmountIn reports whether s has an amount in a unit.
func HasAmountIn(s, unit string) bool {
	return slices.ContainsFunc(Quantities(s), func(q Quantity) bool { return q.Unit == unit })
}

// Gist returns a sentence without the courtesies that lead up to what it says, short enough to be an alternative.
func Gist(sentence string) string {
	const longest = 200
	gist := strings.Join(strings.Fields(sentence), " ")
	for _, opening := range []string{
		"unfortunately", "however", "also", "fyi", "as a reminder", "just a reminder", "heads up", "effective immediately", "please note", "please be advised",
		"please be aware", "note", "we regret to inform you", "we are writing to inform you", "we are writing to let you know", "this is to inform you",
	} {
		if len(gist) > len(opening)+10 && strings.EqualFold(gist[:len(opening)], opening) {
			for _, joint := range []string{", ", ": ", " that ", " - "} {
				if rest, ok := strings.CutPrefix(gist[len(opening):], joint); ok {
					gist = rest
					break
				}
			}
		}
	}
	return display.Short(display.Capitalised(strings.TrimRight(gist, ".!")), longest)
}

// IsFiller reports whether a word can be left out of a name without changing what it says.
func IsFiller(word string) bool {
	tokens := Tokens(word)
	return len(tokens) == 1 && tokens[0].Stop && !IsNegator(tokens[0])
}
