package text

import (
	"slices"
	"strings"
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
		if day := strings.TrimSuffix(t.Word, "s"); Among(day, "monday tuesday wednesday thursday friday saturday sunday") {
			days = append(days, day)
		}
	}
	return days
}
