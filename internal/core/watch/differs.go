package watch

import (
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A claim is what a text asserts that a passage can differ from.
type claim struct {
	quantities []text.Quantity
	dates      []string
	negated    map[string]bool // for each telling term
}

func newClaim(s string) claim {
	c := claim{quantities: text.Quantities(s), dates: text.Dates(s), negated: map[string]bool{}}
	tokens := text.Tokens(s)
	for i, t := range tokens {
		if !t.Stop && !isNumeral(t.Term) {
			c.negated[t.Term] = c.negated[t.Term] || text.Negated(s, tokens, i, i)
		}
	}
	return c
}

// differs names what quote says otherwise than c, if anything.
func (c claim) differs(quote string) string {
	var room [48]text.Token
	switch tokens := text.AppendTokens(room[:0], quote); {
	case len(c.quantities) > 0 && c.otherNumber(text.QuantitiesIn(quote, tokens)):
		return "number"
	case len(c.dates) > 0 && c.otherDate(text.Dates(quote)):
		return "date"
	case c.otherNegation(quote, tokens):
		return "negation"
	}
	return ""
}

// otherNumber reports whether said has amounts in a unit of c's, and none of
// them is c's. Bare numbers may count anything, so they are not compared.
func (c claim) otherNumber(said []text.Quantity) bool {
	return slices.ContainsFunc(c.quantities, func(held text.Quantity) bool {
		sameKind := func(q text.Quantity) bool { return q.Unit == held.Unit }
		same := func(q text.Quantity) bool { return sameKind(q) && q.Value == held.Value }
		return held.Unit != "" && slices.ContainsFunc(said, sameKind) && !slices.ContainsFunc(said, same)
	})
}

// otherDate reports whether said has dates, and none that agrees with one of c's.
func (c claim) otherDate(said []string) bool {
	return len(said) > 0 && !slices.ContainsFunc(said, func(a string) bool {
		return slices.ContainsFunc(c.dates, func(b string) bool { return strings.Contains(a, b) || strings.Contains(b, a) })
	})
}

// otherNegation reports whether just one of the two negates the words they share.
func (c claim) otherNegation(quote string, tokens []text.Token) bool {
	var held, said bool
	for i, t := range tokens {
		if negated, ok := c.negated[t.Term]; ok && !t.Stop {
			held = held || negated
			said = said || text.Negated(quote, tokens, i, i)
		}
	}
	return held != said
}
