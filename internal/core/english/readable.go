package english

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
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
