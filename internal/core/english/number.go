package english

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A numeral is the number written in tokens first to last.
type numeral struct {
	first, last  int
	value, scale float64 // the number is their product
	suffix       string  // a letter that follows the digits and is no scale
	spelled      bool
}

// numeralAt reads the number that starts at tokens[i].
func numeralAt(s string, tokens []text.Token, i int) (n numeral, ok bool) {
	word := tokens[i].Word
	if word == "" || !text.IsDigit(word[0]) {
		return spelledAt(s, tokens, i)
	}
	end := text.NumeralEnd(word, 0)
	n = numeral{first: i, last: i, scale: 1, suffix: word[end:]}
	digits := word[:end]
	for end <= 3 && n.suffix == "" && continuesDigits(s, tokens, i, n.last+1) {
		n.last++
		next := tokens[n.last].Word
		digits, n.suffix = digits+next[:text.NumeralEnd(next, 0)], next[text.NumeralEnd(next, 0):]
	}
	if cents := wordAt(tokens, n.last+1); strings.Contains(digits, ".") && text.Gap(s, tokens, n.last+1) == "," && len(cents) <= 2 && endsInDigit(cents) {
		digits += "," + cents // 1.234,50 is two tokens
		n.last++
	}
	if scale, ok := scales()[n.suffix]; ok {
		n.scale, n.suffix = scale, ""
	} else if scale, ok := scales()[wordAt(tokens, n.last+1)]; ok && joined(s, tokens, n.last+1) {
		n.scale = scale
		n.last++
	}
	n.value, ok = parseDigits(digits, strings.Contains(digits, ".") && n.pointIsDecimal(s, tokens, digits))
	return n, ok
}

// pointIsDecimal says how to read a lone point before three digits: 1.149 is a little over one, or over a thousand.
func (n numeral) pointIsDecimal(s string, tokens []text.Token, digits string) bool {
	currency, attached := currencyAround(s, tokens, n.first, n.last)
	switch {
	case n.scale > 1, strings.HasPrefix(strings.TrimSpace(s[tokens[n.last].End:]), "%"), currency == "$" && attached:
		return true
	case currency != "" && !attached && !text.Among(currency, "$ £"):
		return false // prices have two decimals, and this is how the countries that group with points write them
	}
	const nearby = 40
	return !strings.HasSuffix(digits, "0") &&
		!slices.ContainsFunc(tokens[max(n.first-nearby, 0):min(n.last+nearby, len(tokens))], func(t text.Token) bool { return hasDecimalComma(t.Word) })
}

func hasDecimalComma(word string) bool {
	whole, cents, _ := strings.Cut(word, ",")
	return endsInDigit(whole) && endsInDigit(cents) && len(cents) <= 2
}

// continuesDigits reports whether tokens[i] is a group of thousands of the number that starts
// at tokens[first], as in 90 000 or 90'000. A plain space may also part two numbers, so it needs a sign that it does not.
func continuesDigits(s string, tokens []text.Token, first, i int) bool {
	if text.DigitRunEnd(wordAt(tokens, i), 0) != 3 {
		return false
	}
	switch text.Gap(s, tokens, i) {
	case " ":
		const mostGroups = 5
		last := i
		for last < first+mostGroups && text.DigitRunEnd(wordAt(tokens, last+1), 0) == 3 && text.Gap(s, tokens, last+1) == " " {
			last++
		}
		currency, _ := currencyAround(s, tokens, first, last)
		return !strings.ContainsAny(tokens[i-1].Word, ".,") && (hasDecimalComma(tokens[last].Word) || currency != "" ||
			slices.ContainsFunc(tokens[i:last+1], func(t text.Token) bool { return strings.Contains(t.Word[:3], "00") }))
	case "\u00a0", "\u202f", "\u2009", "'", "’":
		return true
	}
	return false
}

// parseDigits reads either convention of separators.
func parseDigits(digits string, pointIsDecimal bool) (float64, bool) {
	groups := strings.FieldsFunc(digits, func(r rune) bool { return r == '.' || r == ',' })
	fraction := "0"
	if last := len(groups) - 1; last > 0 {
		mark := digits[len(digits)-len(groups[last])-1:][:1]
		if strings.Count(digits, mark) == 1 &&
			(last > 1 || len(groups[last]) != 3 || groups[0] == "0" || len(groups[0]) > 3 ||
				mark == "." && pointIsDecimal) {
			groups, fraction = groups[:last], groups[last]
		}
	}
	for i, group := range groups[1:] {
		if len(group) != 3 && (len(group) != 2 || i == len(groups)-2 || strings.Count(digits, ".") > 1) {
			return 0, false // a version or a date; but 1,20,000 is how India groups digits
		}
	}
	whole := strings.Join(groups, "")
	value, err := strconv.ParseFloat(whole+"."+fraction, 64)
	return value, err == nil && (whole[0] != '0' || len(whole) == 1)
}

// spelledAt reads a number in words, such as "two hundred and fifty thousand".
func spelledAt(s string, tokens []text.Token, i int) (numeral, bool) {
	n := numeral{first: i, last: -1, scale: 1, spelled: true}
	total, group := 0.0, 0.0
	for j := i; j < len(tokens) && (j == i || joined(s, tokens, j)); j++ {
		word, next := tokens[j].Word, wordAt(tokens, j+1)
		small, isSmall := smallNumbers()[word]
		digit, digitNext := smallNumbers()[next]
		rest := int(group) % 100
		switch {
		case isSmall && (rest == 0 || rest >= 20 && rest%10 == 0 && small < 10):
			group += small
		case j == i && word == "half" && (next == "a" || next == "an"):
			group = 0.5
			j++
		case j == i && word == "a" && len(next) > 4 && scales()[next] > 0:
			group = 1
		case j == i:
			return n, false
		case word == "and" && next == "a" && wordAt(tokens, j+2) == "half":
			group += 0.5
			j += 2
		case word == "and" && digitNext && rest == 0:
			continue
		case word == "point" && digitNext && digit < 10:
			group += digit / 10
			j++
		case word == "hundred" || word == "dozen":
			group *= scales()[word]
		case scales()[word] > 0:
			total, group = total+group*scales()[word], 0
		default:
			n.value = total + group
			return n, true
		}
		n.last = j
	}
	n.value = total + group
	return n, n.last >= 0
}

var smallNumbers = sync.OnceValue(func() map[string]float64 {
	values := map[string]float64{}
	for i, word := range strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve
	thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety`) {
		values[word] = float64(max(i, (i-18)*10))
	}
	return values
})

var scales = sync.OnceValue(func() map[string]float64 {
	return map[string]float64{"dozen": 12, "hundred": 100, "k": 1e3, "thousand": 1e3, "grand": 1e3, "lakh": 1e5,
		"m": 1e6, "mn": 1e6, "mio": 1e6, "million": 1e6, "crore": 1e7, "b": 1e9, "bn": 1e9, "billion": 1e9,
		"tn": 1e12, "trillion": 1e12}
})

// joined reports whether only space or a hyphen stands before tokens[i].
func joined(s string, tokens []text.Token, i int) bool { return joins(text.Gap(s, tokens, i)) }

func joins(gap string) bool { return gap == "-" || strings.TrimSpace(gap) == "" }

func wordAt(tokens []text.Token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].Word
}
