package english

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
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
func QuantitiesIn(s string, tokens []text.Token) []Quantity {
	var all []Quantity
	var previous numeral
	for i := 0; i < len(tokens); i++ {
		if _, last, ok := dateAt(s, tokens, i); ok {
			i = last
			continue
		}
		if t := &tokens[i]; !t.Counts && t.Word != "a" && t.Word != "an" {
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
func MayHaveQuantity(tokens []text.Token) bool {
	for i := range tokens {
		if tokens[i].Counts {
			return true
		}
	}
	return false
}

// mayCount reports whether word is of a kind of which every amount has one.
func mayCount(word string) bool {
	_, small := smallNumbers()[word]
	return small || word != "" && text.IsDigit(word[0]) || word == "half" || scales()[word] > 0 || units()[word].dimension == "time"
}

// largestAmount leaves room to scale an amount or change its unit without overflow.
const largestAmount = 1e100

// articleAt reads the "a" of "under a year" as one.
func articleAt(tokens []text.Token, i int) (numeral, bool) {
	return numeral{first: i, last: i, value: 1, scale: 1, spelled: true},
		text.Among(tokens[i].Word, "a an") && units()[wordAt(tokens, i+1)].dimension == "time" &&
			text.Among(wordAt(tokens, i-1), "under over than about around nearly almost to is least takes took now below")
}

// measured gives n its sign and unit. It fails if n is part of a longer word.
func measured(s string, tokens []text.Token, n numeral) (Quantity, bool) {
	q := Quantity{Start: tokens[n.first].Start, End: tokens[n.last].End, First: n.first, Last: n.last, Value: n.value * n.scale}
	if startsWithFraction(s[:q.Start], tokens[n.first].Word) {
		for range text.DigitRunEnd(tokens[n.first].Word, 0) {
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
	raised := s[q.End : len(s)-len(strings.TrimLeft(s[q.End:], text.Superscripts))]
	q.End += len(raised)
	q.takeUnit(s, tokens)
	if cents := []rune(raised); len(cents) == 2 && q.IsMoney() && q.Value == math.Trunc(q.Value) && n.scale == 1 { // any others mark a footnote
		digits := []rune(text.Superscripts)
		q.Value += math.Copysign(float64(10*slices.Index(digits, cents[0])+slices.Index(digits, cents[1]))/100, q.Value)
	}
	q.takeAccountingSign(s, tokens)
	if before := wordAt(tokens, q.First-1); before == "minus" || before == "negative" {
		q.First--
		q.Start, q.Value = tokens[q.First].Start, -q.Value
	}
	return q, true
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
func (q *Quantity) takeAccountingSign(s string, tokens []text.Token) {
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
	case mark == ':' || mark == '=' || text.Among(wordAt(tokens, q.First-1), "is are was were be of at to now"):
	case !hasCents || !endsCell(after):
		return
	}
	q.Start, q.End, q.Value = len(before), q.End+1, -q.Value
}

func endsCell(rest string) bool {
	rest = strings.TrimLeft(rest, " ")
	return rest == "" || strings.ContainsAny(rest[:1], "\t|\n")
}

func endsInDigit(s string) bool { return s != "" && text.IsDigit(s[len(s)-1]) }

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

func formRange(s string, tokens []text.Token, low, high Quantity) bool {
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
func namesSomething(s string, tokens []text.Token, n numeral) bool {
	word, before, after := tokens[n.first].Word, wordAt(tokens, n.first-1), wordAt(tokens, n.last+1)
	if n.spelled {
		return n.first == n.last && word == "one" && !text.Among(before, "to is at from only just") || n.value == 0.5 || after == "o'clock"
	}
	if n.scale > 1 {
		return false
	}
	left, right := text.Gap(s, tokens, n.first), text.Gap(s, tokens, n.last+1)
	digitBefore, digitAfter := endsInDigit(before), after != "" && text.IsDigit(after[0])
	plain := text.DigitRunEnd(word, 0) == len(word) && n.first == n.last
	switch {
	case strings.HasSuffix(left, "#"), text.Among(after, "am pm o'clock"), plain && len(word) > 7 && word != s && !strings.HasSuffix(word, "000"),
		text.Among(left, ": /") && digitBefore, text.Among(right, ": /") && digitAfter,
		left == "-" && !digitBefore, left == "_", left == "/",
		inDialledRun(s, tokens[n.first]):
		return true
	case text.Among(before, numberedThings) && (text.Among(strings.TrimSpace(left)+".", ". ..") || text.Among(before, "no number id ref phone tel")):
		return plain || text.Among(before, "version v release build section clause figure table rev")
	}
	return plain && isYear(word) && (strings.HasPrefix(before, "q") || text.Among(before, "in since for by until during the our fy early late mid year"))
}

// inDialledRun reports whether t is one of three or more groups of digits, as in a phone number.
func inDialledRun(s string, t text.Token) bool {
	const parts = "0123456789-()+ "
	run := s[len(strings.TrimRight(s[:t.Start], parts)) : len(s)-len(strings.TrimLeft(s[t.End:], parts))]
	groups := strings.FieldsFunc(run, func(r rune) bool { return r < '0' })
	digits := len(strings.Join(groups, ""))
	return !strings.Contains(strings.TrimSpace(run), "  ") &&
		(len(groups) >= 3 && digits >= 8 || len(groups) == 2 && len(groups[0]) == 3 && len(groups[1]) == 4 && !strings.HasSuffix(groups[1], "00"))
}

type unit struct {
	name, dimension string
	size            float64 // in the dimension's base unit
}

const money = "money"

// units maps each spelling, and each name, to its unit. A month is a twelfth of a mean year.
var units = sync.OnceValue(func() map[string]unit {
	const table = `share:1:%,percent,pct,pc points:1:pp,ppt
	time:1e-9:ns,nanosecond time:1e-6:µs,μs,microsecond time:1e-3:ms,msec,millisecond time:1:s,sec,second
	time:60:min,minute time:3600:hour,h,hr time:86400:day,d time:604800:week,wk time:2629800:month,mo,mth
	time:7889400:quarter time:31557600:year,yr
	data:1:byte data:1e3:kB,kilobyte data:1e6:MB,megabyte data:1e9:GB,gigabyte,gig data:1e12:TB,terabyte
	data:1024:KiB data:1048576:MiB data:1073741824:GiB data:1099511627776:TiB
	speed:1e3:kbps speed:1e6:Mbps speed:1e9:Gbps
	mass:1e-3:mg,milligram mass:1:g,gram mass:1e3:kg,kilo,kilogram mass:1e6:tonne,ton mass:453.59237:lb
	length:1e-3:mm length:1e-2:cm length:1:metre,meter length:1e3:km,kilometre,kilometer length:1609.344:mile
	energy:1:kWh energy:1e3:MWh ratio:1:x angle:1:°,degree
	money:0:$,usd,dollar,buck money:0:€,eur,euro money:0:£,gbp,pound,quid money:0:¥,jpy,yen money:0:₹,inr,rs,rupee
	money:0:CHF,fr,franc money:0:CAD money:0:AUD money:0:SEK money:0:NOK money:0:DKK money:0:kr money:0:PLN,zl
money:0:CZK,kc money:0:IDR,rp money:0:BRL money:0:CNY,yuan`
	all := map[string]unit{}
	for row := range strings.FieldsSeq(table) {
		fields := strings.Split(row, ":")
		size, _ := strconv.ParseFloat(fields[1], 64)
		spellings := strings.Split(fields[2], ",")
		for _, spelling := range spellings {
			u := unit{spellings[0], fields[0], size}
			all[spelling], all[strings.ToLower(spelling)] = u, u
			if len(spelling) > 1 {
				all[spelling+"s"] = u
			}
		}
	}
	return all
})

// takeUnit takes the unit that follows q.
func (q *Quantity) takeUnit(s string, tokens []text.Token) {
	rest := strings.TrimLeftFunc(s[q.End:], unicode.IsSpace)
	r, size := utf8.DecodeRuneInString(rest)
	if r == '%' || r == '°' || q.Unit == "" && unicode.Is(unicode.Sc, r) && text.DigitRunEnd(rest, size) == size {
		q.Unit, q.End = string(r), len(s)-len(rest)+size
		return
	}
	at := q.Last + 1
	if at >= len(tokens) || tokens[at].Start < q.End || !joins(s[q.End:tokens[at].Start]) {
		return
	}
	word, next := wordAt(tokens, at), wordAt(tokens, at+1)
	if text.Among(word, "business working calendar full more") {
		at, word = at+1, next
	}
	u, ok := units()[word]
	switch {
	case q.Unit != "":
		if u.dimension != money {
			return
		}
	case word == "per" && next == "cent":
		q.Unit, at = "%", at+1
	case word == "percentage" && text.Among(next, "point points"):
		q.Unit, at = "pp", at+1
	case word == "basis" && text.Among(next, "point points"):
		q.Unit, q.Value, at = "%", q.Value/100, at+1
	case text.Among(word, "bp bps"):
		q.Unit, q.Value = "%", q.Value/100
	case text.Among(word, "cent cents"):
		q.Unit, q.Value = "$", q.Value/100
	case ok:
		q.Unit = u.name
	default:
		return
	}
	q.Last, q.End = at, tokens[at].End
}

// In returns q's value in another unit, if the two measure the same thing.
// Currencies do not convert.
func (q Quantity) In(name string) (float64, bool) {
	if q.Unit == name {
		return q.Value, true
	}
	from, to := units()[q.Unit], units()[name]
	if from.dimension != to.dimension || to.size == 0 {
		return 0, false
	}
	return q.Value * from.size / to.size, true
}

// IsMoney reports whether q is in a currency.
func (q Quantity) IsMoney() bool {
	r, _ := utf8.DecodeRuneInString(q.Unit)
	return unicode.Is(unicode.Sc, r) || units()[q.Unit].dimension == money
}

// isCurrencyCode reports whether word is a short name such as "eur" or "rs", which may stand before its amount.
func isCurrencyCode(word string) bool { return len(word) <= 3 && units()[word].dimension == money }

// currencyAround returns the currency that is written before or after tokens first to last,
// and whether its sign leads without a space, as it does in English.
func currencyAround(s string, tokens []text.Token, first, last int) (currency string, attached bool) {
	lead := strings.TrimRight(s[:tokens[first].Start], " \u00a0")
	before, _ := utf8.DecodeLastRuneInString(lead)
	after, _ := utf8.DecodeRuneInString(strings.TrimLeft(s[tokens[last].End:], " \u00a0"))
	switch {
	case unicode.Is(unicode.Sc, before):
		return string(before), len(lead) == tokens[first].Start
	case isCurrencyCode(wordAt(tokens, first-1)):
		return units()[tokens[first-1].Word].name, false
	case unicode.Is(unicode.Sc, after):
		return string(after), false
	case units()[wordAt(tokens, last+1)].dimension == money && joined(s, tokens, last+1):
		return units()[tokens[last+1].Word].name, false
	}
	return "", false
}
