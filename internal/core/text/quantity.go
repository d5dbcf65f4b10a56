package text

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Quantity is an amount in a text.
type Quantity struct {
	Start, End  int // byte offsets, with its sign and unit
	First, Last int // positions among the text's tokens
	Value       float64
	Unit        string // such as "%", "$", "ms" or "month"; empty for a bare number
}

// Quantities returns the amounts in s, and both ends of a range. Dates, times,
// versions and reference numbers are not amounts.
func Quantities(s string) []Quantity { return QuantitiesIn(s, Tokens(s)) }

// QuantitiesIn is Quantities for a text whose tokens are at hand.
func QuantitiesIn(s string, tokens []Token) []Quantity {
	var all []Quantity
	var previous numeral
	for i := 0; i < len(tokens); i++ {
		if _, last, ok := dateAt(s, tokens, i); ok {
			i = last
			continue
		}
		if t := &tokens[i]; !t.counts && t.Word != "a" && t.Word != "an" {
			continue
		}
		n, ok := numeralAt(s, tokens, i)
		if !ok {
			n, ok = articleAt(tokens, i)
		}
		if !ok {
			continue
		}
		q, ok := measured(s, tokens, n)
		i = q.Last
		if !ok || n.value*n.scale > largestAmount || q.Unit == "" && namesSomething(s, tokens, n) {
			continue
		}
		if k := len(all) - 1; k >= 0 && formRange(s, tokens, all[k], q) {
			low := &all[k]
			if previous.scale == 1 && previous.value < 1000 && (previous.value <= n.value || low.Unit == "") {
				low.Value *= n.scale
			}
			if low.Unit == "" {
				low.Unit = q.Unit
			} else if q.Unit == "" {
				q.Unit = low.Unit
			}
		}
		all, previous = append(all, q), n
	}
	return all
}

// MayHaveQuantity is false only for tokens in which there is no Quantity, and costs next to nothing.
func MayHaveQuantity(tokens []Token) bool {
	for i := range tokens {
		if tokens[i].counts {
			return true
		}
	}
	return false
}

// mayCount reports whether word is of a kind of which every amount has one.
func mayCount(word string) bool {
	_, small := smallNumbers()[word]
	return small || word != "" && asciiDigit(word[0]) || word == "half" || scales()[word] > 0 || units()[word].dimension == "time"
}

// largestAmount leaves room to scale an amount or change its unit without overflow.
const largestAmount = 1e100

// articleAt reads the "a" of "under a year" as one.
func articleAt(tokens []Token, i int) (numeral, bool) {
	return numeral{first: i, last: i, value: 1, scale: 1, spelled: true},
		Among(tokens[i].Word, "a an") && units()[wordAt(tokens, i+1)].dimension == "time" &&
			Among(wordAt(tokens, i-1), "under over than about around nearly almost to is least takes took now below")
}

// measured gives n its sign and unit. It fails if n is part of a longer word.
func measured(s string, tokens []Token, n numeral) (Quantity, bool) {
	q := Quantity{Start: tokens[n.first].Start, End: tokens[n.last].End, First: n.first, Last: n.last, Value: n.value * n.scale}
	if startsWithFraction(s[:q.Start], tokens[n.first].Word) {
		for range digitRunEnd(tokens[n.first].Word, 0) {
			q.Value /= 10
		}
		q.Start--
	}
	q.takeSign(s)
	lead := strings.TrimRight(s[:q.Start], " \u00a0")
	if r, size := utf8.DecodeLastRuneInString(lead); unicode.Is(unicode.Sc, r) && !endsInDigit(lead[:len(lead)-size]) {
		q.Unit, q.Start = string(r), len(lead)-size
		if n.first > 0 && tokens[n.first-1].End == q.Start && len(tokens[n.first-1].Word) <= 2 { // US$
			q.First--
			q.Start = tokens[q.First].Start
		}
		q.takeSign(s)
	} else if code := wordAt(tokens, n.first-1); isCurrencyCode(code) && joins(strings.TrimPrefix(s[tokens[n.first-1].End:q.Start], ".")) {
		q.First--
		q.Unit, q.Start = units()[code].name, tokens[q.First].Start
	}
	if n.suffix != "" {
		u, ok := units()[n.suffix]
		q.Unit = u.name
		return q, ok && (n.suffix != "s" || n.value < 1900)
	}
	raised := s[q.End : len(s)-len(strings.TrimLeft(s[q.End:], superscripts))]
	q.End += len(raised)
	q.takeUnit(s, tokens)
	if cents := []rune(raised); len(cents) == 2 && q.IsMoney() && q.Value == math.Trunc(q.Value) && n.scale == 1 { // any others mark a footnote
		digits := []rune(superscripts)
		q.Value += math.Copysign(float64(10*slices.Index(digits, cents[0])+slices.Index(digits, cents[1]))/100, q.Value)
	}
	q.takeAccountingSign(s, tokens)
	if before := wordAt(tokens, q.First-1); before == "minus" || before == "negative" {
		q.First--
		q.Start, q.Value = tokens[q.First].Start, -q.Value
	}
	return q, true
}

// superscripts are the raised digits, in order.
const superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹"

// Raised returns a digit as a superscript, and any other character as it is.
func Raised(r rune) rune {
	if r < '0' || r > '9' {
		return r
	}
	return []rune(superscripts)[r-'0']
}

// startsWithFraction reports whether the digits after lead are those of ".5" or ",79".
func startsWithFraction(lead, digits string) bool {
	rest, point := strings.CutSuffix(lead, ".")
	rest, comma := strings.CutSuffix(rest, ",")
	before, _ := utf8.DecodeLastRuneInString(rest)
	return point != comma && (point || len(digits) <= 2) && (rest == "" || unicode.IsSpace(before) || unicode.Is(unicode.Sc, before))
}

// takeAccountingSign reads "($340.00)" and "340.00-" as negative. Brackets also
// make an aside, as in "the fee ($30) is due", so they count only where a value stands.
func (q *Quantity) takeAccountingSign(s string, tokens []Token) {
	written, after := s[q.Start:q.End], s[q.End:]
	numeral := strings.TrimRightFunc(written, func(r rune) bool { return r < '0' || r > '9' })
	hasCents := len(numeral) > 3 && strings.ContainsAny(numeral[len(numeral)-3:][:1], ".,")
	if rest, minus := strings.CutPrefix(after, "-"); minus && hasCents && q.Value > 0 && endsCell(rest) {
		q.End, q.Value = q.End+1, -q.Value
		return
	}
	before, opened := strings.CutSuffix(s[:q.Start], "(")
	after, closed := strings.CutPrefix(after, ")")
	if !opened || !closed || q.Value <= 0 {
		return
	}
	lead := strings.TrimRight(before, " ")
	mark, size := utf8.DecodeLastRuneInString(lead)
	switch {
	case unicode.Is(unicode.Sc, mark) && q.Unit == "":
		q.Unit, before = string(mark), lead[:len(lead)-size]
	case strings.ContainsRune("\t|", mark) || len(before)-len(lead) > 1:
	case q.Unit == "" && !strings.ContainsAny(written, ".,") && len(written) < 3: // a list's "(1)"
		return
	case mark == ':' || mark == '=' || Among(wordAt(tokens, q.First-1), "is are was were be of at to now"):
	case !hasCents || !endsCell(after):
		return
	}
	q.Start, q.End, q.Value = len(before), q.End+1, -q.Value
}

func endsCell(rest string) bool {
	rest = strings.TrimLeft(rest, " ")
	return rest == "" || strings.ContainsAny(rest[:1], "\t|\n")
}

func endsInDigit(s string) bool { return s != "" && asciiDigit(s[len(s)-1]) }

// takeSign takes a minus that stands before q and joins it to nothing.
func (q *Quantity) takeSign(s string) {
	r, size := utf8.DecodeLastRuneInString(s[:q.Start])
	if r != '-' && r != '−' {
		return
	}
	before, _ := utf8.DecodeLastRuneInString(s[:q.Start-size])
	if q.Start == size || unicode.IsSpace(before) || unicode.In(before, unicode.Sc, unicode.Sm, unicode.Ps) {
		q.Start, q.Value = q.Start-size, -q.Value
	}
}

func formRange(s string, tokens []Token, low, high Quantity) bool {
	if high.Start < low.End {
		return false
	}
	switch strings.TrimSpace(s[low.End:high.Start]) {
	case "-", "–", "to", "or", "->", "→":
		return true
	case "and":
		return wordAt(tokens, low.First-1) == "between"
	}
	return false
}

// numberedThings are followed by a number that tells which, not how many.
const numberedThings = "invoice order ticket case ref reference no nr number id version v release build room floor suite " +
	"page section chapter clause figure table step phase tier level item issue pr po account ext extension phone tel " +
	"call fax flight gate sprint week day line rev article box code ending"

// namesSomething reports whether the bare number n is a label, a year or a time.
func namesSomething(s string, tokens []Token, n numeral) bool {
	word, before, after := tokens[n.first].Word, wordAt(tokens, n.first-1), wordAt(tokens, n.last+1)
	if n.spelled {
		return n.first == n.last && word == "one" && !Among(before, "to is at from only just") || n.value == 0.5 || after == "o'clock"
	}
	if n.scale > 1 {
		return false
	}
	left, right := Gap(s, tokens, n.first), Gap(s, tokens, n.last+1)
	digitBefore, digitAfter := endsInDigit(before), after != "" && asciiDigit(after[0])
	plain := digitRunEnd(word, 0) == len(word) && n.first == n.last
	switch {
	case strings.HasSuffix(left, "#"), Among(after, "am pm o'clock"), plain && len(word) > 7 && word != s && !strings.HasSuffix(word, "000"),
		Among(left, ": /") && digitBefore, Among(right, ": /") && digitAfter,
		left == "-" && !digitBefore, left == "_", left == "/",
		inDialledRun(s, tokens[n.first]):
		return true
	case Among(before, numberedThings) && (Among(strings.TrimSpace(left)+".", ". ..") || Among(before, "no number id ref phone tel")):
		return plain || Among(before, "version v release build section clause figure table rev")
	}
	return plain && isYear(word) && (strings.HasPrefix(before, "q") || Among(before, "in since for by until during the our fy early late mid year"))
}

// inDialledRun reports whether t is one of three or more groups of digits, as in a phone number.
func inDialledRun(s string, t Token) bool {
	const parts = "0123456789-()+ "
	run := s[len(strings.TrimRight(s[:t.Start], parts)) : len(s)-len(strings.TrimLeft(s[t.End:], parts))]
	groups := strings.FieldsFunc(run, func(r rune) bool { return r < '0' })
	digits := len(strings.Join(groups, ""))
	return !strings.Contains(strings.TrimSpace(run), "  ") &&
		(len(groups) >= 3 && digits >= 8 || len(groups) == 2 && len(groups[0]) == 3 && len(groups[1]) == 4 && !strings.HasSuffix(groups[1], "00"))
}
