package english

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// Dates returns the dates in s as "2026-03-15", "-03-15", "2026-03-", "-03-",
// "2026 Q3" or "Q3", so that one contains another if the two agree.
func Dates(s string) []string {
	var dates []string
	tokens := Tokens(s)
	for i := 0; i < len(tokens); i++ {
		if date, last, ok := dateAt(s, tokens, i); ok {
			if i = last; date != "" {
				dates = append(dates, date)
			}
		}
	}
	return dates
}

// dateAt reads the date in tokens i to last. It is empty if day and month
// cannot be told apart.
func dateAt(s string, tokens []text.Token, i int) (date string, last int, ok bool) {
	word := tokens[i].Word
	if len(word) == 2 && word[0] == 'q' && '1' <= word[1] && word[1] <= '4' {
		if year := yearAt(s, tokens, i+1); year != "" {
			return year + " Q" + word[1:], i + 1, true
		}
		return "Q" + word[1:], i, true
	}
	if date, last, ok := numericDateAt(s, tokens, i); ok {
		return date, last, true
	}
	day := dayOf(word)
	last = i
	if day > 0 {
		if last++; wordAt(tokens, last) == "of" {
			last++
		}
	}
	month := monthOf(wordAt(tokens, last))
	if month == 0 || day > 0 && !joined(s, tokens, last) && text.Gap(s, tokens, last) != ". " {
		return "", 0, false
	}
	name := tokens[last]
	if next := dayOf(wordAt(tokens, last+1)); day == 0 && next > 0 && continuesDate(s, tokens, last+1) {
		day, last = next, last+1
	}
	year := yearAt(s, tokens, last+1)
	if year != "" {
		last++
	}
	// Some months are also verbs or names.
	if s[name.Start] > 'Z' && name.Word == "may" && year == "" || last == i && (len(word) <= 4 || word == "march") &&
		!text.Among(wordAt(tokens, i-1), "in by until till from to since of for before after early late mid next last this is") {
		return "", 0, false
	}
	return formatDate(year, month, day), last, true
}

func numericDateAt(s string, tokens []text.Token, i int) (date string, last int, ok bool) {
	word := tokens[i].Word
	if word == "" || !text.IsDigit(word[0]) {
		return "", 0, false
	}
	parts, last := strings.Split(word, "."), i
	if gap := text.Gap(s, tokens, i+1); text.Among(gap, "- /") && i+2 < len(tokens) && text.Gap(s, tokens, i+2) == gap {
		parts, last = []string{word, tokens[i+1].Word, tokens[i+2].Word}, i+2
	}
	if len(parts) != 3 {
		return "", 0, false
	}
	first, second := dayOf(parts[0]), dayOf(parts[1])
	third := dayOf(parts[2][:text.DigitRunEnd(parts[2], 0)])
	switch {
	case isYear(parts[0]) && 0 < second && second <= 12 && third > 0:
		return formatDate(parts[0], second, third), last, true
	case !isYear(parts[2]) || first == 0 || second == 0 || first > 12 && second > 12:
		return "", 0, false
	case second > 12:
		return formatDate(parts[2], first, second), last, true
	case first > 12 || first == second || last == i:
		return formatDate(parts[2], second, first), last, true
	}
	return "", last, true
}

// continuesDate reports whether the number tokens[i] follows closely and has no unit.
func continuesDate(s string, tokens []text.Token, i int) bool {
	q := Quantity{End: tokens[i].End, Last: i}
	q.takeUnit(s, tokens)
	return q.Unit == "" && (joined(s, tokens, i) || text.Gap(s, tokens, i) == ". " || text.Gap(s, tokens, i) == ", " && isYear(tokens[i].Word))
}

func yearAt(s string, tokens []text.Token, i int) string {
	if word := wordAt(tokens, i); isYear(word) && continuesDate(s, tokens, i) {
		return word
	}
	return ""
}

func isYear(word string) bool {
	return len(word) == 4 && text.DigitRunEnd(word, 0) == 4 && "1900" <= word && word < "2100"
}

func dayOf(word string) int {
	n := text.DigitRunEnd(word, 0)
	if n == 0 || n > 2 || n < len(word) && !text.Among(word[n:], "st nd rd th") {
		return 0
	}
	if day, _ := strconv.Atoi(word[:n]); day <= 31 {
		return day
	}
	return 0
}

var months = [...]string{"january", "february", "march", "april", "may", "june", "july", "august",
	"september", "october", "november", "december"}

func monthOf(word string) int {
	for i, name := range &months {
		if word != "" && word[0] == name[0] && (word == name || word == name[:3] || i == 8 && word == "sept") {
			return i + 1
		}
	}
	return 0
}

func formatDate(year string, month, day int) string {
	if day == 0 {
		return fmt.Sprintf("%s-%02d-", year, month)
	}
	return fmt.Sprintf("%s-%02d-%02d", year, month, day)
}
