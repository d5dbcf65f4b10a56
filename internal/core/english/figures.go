package english

import (
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// NewFigure reports whether said gives an amount or a date that known lacks, where known gives one of that kind.
func NewFigure(known, said string) bool {
	held := FiguresOf(known)
	return held.OtherAmountIn(said) || held.OtherDayIn(said)
}

// Figures are the amounts and days that a text gives.
type Figures struct {
	amounts  []Quantity
	dates    []string
	weekdays []string
}

// FiguresOf reads them. Bare numbers may count anything, so they are left out.
func FiguresOf(s string) Figures {
	return Figures{amounts: slices.DeleteFunc(Quantities(s), func(q Quantity) bool { return q.Unit == "" }), dates: Dates(s), weekdays: weekdaysIn(s)}
}

// OtherAmountIn reports whether s has an amount that measures what one of f does, and equals none.
// So "from $25 to $30" has another amount than "$25".
func (f Figures) OtherAmountIn(s string) bool {
	return len(f.amounts) > 0 && slices.ContainsFunc(Quantities(s), func(said Quantity) bool {
		sameKind := false
		for _, held := range f.amounts {
			value, converts := said.In(held.Unit)
			if converts && value == held.Value {
				return false
			}
			sameKind = sameKind || converts
		}
		return said.Unit != "" && sameKind
	})
}

// Priced reports whether f has money or a rate. A length of time or a size could measure anything.
func (f Figures) Priced() bool {
	return slices.ContainsFunc(f.amounts, func(q Quantity) bool { return q.IsMoney() || q.Unit == "%" })
}

// OtherDayIn reports whether s has a date or a weekday that agrees with none of f's, if f has any.
func (f Figures) OtherDayIn(s string) bool {
	other := func(held []string, read func(string) []string) bool {
		return len(held) > 0 && slices.ContainsFunc(read(s), func(a string) bool {
			return !slices.ContainsFunc(held, func(b string) bool { return strings.Contains(a, b) || strings.Contains(b, a) })
		})
	}
	return other(f.dates, Dates) || other(f.weekdays, weekdaysIn)
}

func weekdaysIn(s string) (days []string) {
	for _, t := range Tokens(s) {
		if day := strings.TrimSuffix(t.Word, "s"); text.Among(day, "monday tuesday wednesday thursday friday saturday sunday") {
			days = append(days, day)
		}
	}
	return days
}

// A Claim is what a text asserts that a passage can differ from.
type Claim struct {
	quantities []Quantity
	dates      []string
	negated    map[string]bool // for each telling term
}

// NewClaim reads a text.
func NewClaim(s string) Claim {
	c := Claim{quantities: Quantities(s), dates: Dates(s), negated: map[string]bool{}}
	tokens := Tokens(s)
	for i, t := range tokens {
		if !t.Stop && !IsNumeral(t.Term) {
			c.negated[t.Term] = c.negated[t.Term] || Negated(s, tokens, i, i)
		}
	}
	return c
}

// Differs names what quote says otherwise than c, if anything.
func (c Claim) Differs(quote string) string {
	var room [48]text.Token
	switch tokens := AppendTokens(room[:0], quote); {
	case len(c.quantities) > 0 && c.otherNumber(QuantitiesIn(quote, tokens)):
		return "number"
	case len(c.dates) > 0 && c.otherDate(Dates(quote)):
		return "date"
	case c.otherNegation(quote, tokens):
		return "negation"
	}
	return ""
}

// otherNumber reports whether said has amounts in a unit of c's, and none of
// them is c's. Bare numbers may count anything, so they are not compared.
func (c Claim) otherNumber(said []Quantity) bool {
	return slices.ContainsFunc(c.quantities, func(held Quantity) bool {
		sameKind := func(q Quantity) bool { return q.Unit == held.Unit }
		same := func(q Quantity) bool { return sameKind(q) && q.Value == held.Value }
		return held.Unit != "" && slices.ContainsFunc(said, sameKind) && !slices.ContainsFunc(said, same)
	})
}

// otherDate reports whether said has dates, and none that agrees with one of c's.
func (c Claim) otherDate(said []string) bool {
	return len(said) > 0 && !slices.ContainsFunc(said, func(a string) bool {
		return slices.ContainsFunc(c.dates, func(b string) bool { return strings.Contains(a, b) || strings.Contains(b, a) })
	})
}

// otherNegation reports whether just one of the two negates the words they share.
func (c Claim) otherNegation(quote string, tokens []text.Token) bool {
	var held, said bool
	for i, t := range tokens {
		if negated, ok := c.negated[t.Term]; ok && !t.Stop {
			held = held || negated
			said = said || Negated(quote, tokens, i, i)
		}
	}
	return held != said
}
