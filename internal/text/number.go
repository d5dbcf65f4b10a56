package text

// A Quantity is an amount in a text.
type Quantity struct {
	Start, End int
	Value      float64
	Unit       string
}

// Quantities returns the amounts in s.
func Quantities(s string) []Quantity { return nil }

// Dates returns the dates in s.
func Dates(s string) []string { return nil }

// Negated reports whether tokens[first..last] are negated.
func Negated(sentence string, tokens []Token, first, last int) bool { return false }
