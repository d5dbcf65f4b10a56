package watch

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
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

// isStatement tells a sentence from a greeting, a signature or a line of an address.
func isStatement(s sentence) bool {
	const longestCourtesy = 8 // words
	switch s.tokens[0].Word {
	case "hi", "hello", "hey", "dear", "thanks", "thank", "cheers", "regards", "sincerely":
		if len(s.tokens) <= longestCourtesy && firstUnit(s.text) == "" {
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
	return plain >= 2 || stopped && (plain == 1 || len(s.tokens) > longestCourtesy) || firstUnit(s.text) != ""
}

// isEnglish reports whether a fair share of a sentence's words are everyday English ones. A short one is taken to be.
func isEnglish(s sentence) bool {
	words, everyday := 0, 0
	for _, t := range s.tokens {
		if !isNumeral(t.Word) {
			words++
		}
		if t.Stop || listedWeights()[t.Term] > 0 {
			everyday++
		}
	}
	return words < 3 || everyday*3 > words
}

// firstUnit returns the unit of the first amount in s that has one.
func firstUnit(s string) string {
	for _, q := range text.Quantities(s) {
		if q.Unit != "" {
			return q.Unit
		}
	}
	return ""
}

func hasAmountIn(s, unit string) bool {
	return slices.ContainsFunc(text.Quantities(s), func(q text.Quantity) bool { return q.Unit == unit })
}

// inAddress reports whether t, a token of s, is part of a web or mail address.
func inAddress(s string, t *text.Token) bool {
	outside := func(r rune) bool { return r <= ' ' || r >= utf8.RuneSelf || strings.ContainsRune("()<>", r) }
	start := len(strings.TrimRightFunc(s[:t.Start], func(r rune) bool { return !outside(r) }))
	end := len(s) - len(strings.TrimLeftFunc(s[t.Start:], func(r rune) bool { return !outside(r) }))
	return strings.Contains(s[start:end], "://") || strings.IndexByte(s[start:end], '@') > 0
}
