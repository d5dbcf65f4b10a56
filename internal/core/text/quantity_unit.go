package text

import (
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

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
func (q *Quantity) takeUnit(s string, tokens []Token) {
	rest := strings.TrimLeftFunc(s[q.End:], unicode.IsSpace)
	r, size := utf8.DecodeRuneInString(rest)
	if r == '%' || r == '°' || q.Unit == "" && unicode.Is(unicode.Sc, r) && digitRunEnd(rest, size) == size {
		q.Unit, q.End = string(r), len(s)-len(rest)+size
		return
	}
	at := q.Last + 1
	if at >= len(tokens) || tokens[at].Start < q.End || !joins(s[q.End:tokens[at].Start]) {
		return
	}
	word, next := wordAt(tokens, at), wordAt(tokens, at+1)
	if Among(word, "business working calendar full more") {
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
	case word == "percentage" && Among(next, "point points"):
		q.Unit, at = "pp", at+1
	case word == "basis" && Among(next, "point points"):
		q.Unit, q.Value, at = "%", q.Value/100, at+1
	case Among(word, "bp bps"):
		q.Unit, q.Value = "%", q.Value/100
	case Among(word, "cent cents"):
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
func currencyAround(s string, tokens []Token, first, last int) (currency string, attached bool) {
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
