package text

import "strings"

// deniedAfter reports whether the words are the subject of "is not happening" or the like.
func (c clause) deniedAfter(first, last int) bool {
	i := last + 1
	if c.word(first-1) == "non" || c.word(i) == "free" && c.gap(i) == "-" {
		return true
	}
	if strings.ContainsAny(c.gap(i), ":?") {
		return Among(c.word(i), "no none never not") && (i == len(c.tokens)-1 || Breaks(c.gap(i+1)) || c.is(i+1, occurring|reporting))
	}
	for ; !c.is(i, auxiliary|negator) && !c.isDismissal(i); i++ {
		if i >= len(c.tokens) || i > last+6 || Breaks(c.gap(i)) || c.is(i, conjunction|subject) || c.word(i) == "that" {
			return false
		}
	}
	if c.is(first-1, subject) || c.is(first-1, auxiliary) && first > 1 {
		return false // the words are a verb
	}
	negated := false
	for ; i < len(c.tokens) && !Breaks(c.gap(i)); i++ {
		switch {
		case c.isDismissal(i):
			return !negated
		case c.is(i, negator):
			negated = !c.isIdiom(i)
		case c.is(i, occurring):
			return negated && (c.word(i) != "expected" || !Among(c.word(i-1), "wasn't weren't") && c.word(i-2) != "was")
		case c.is(i, conjunction) && c.word(i) != "yet":
			return negated && c.is(i-1, negator|auxiliary)
		case !c.tokens[i].Stop && !c.is(i, filler) && !strings.HasSuffix(c.word(i), "ly"):
			return false
		}
	}
	return negated
}

func (c clause) isDismissal(i int) bool {
	switch c.word(i) {
	case "off":
		return c.is(i-1, auxiliary) || c.word(i-1) == "called" || Among(c.word(i+2), "table cards agenda")
	case "out":
		return c.word(i-1) == "ruled" || c.word(i+3) == "question"
	case "ruled", "called":
		return Among(c.word(i+1), "out off")
	}
	return Among(c.word(i), "unlikely averted avoided prevented denied false untrue unfounded baseless scrapped shelved abandoned unnecessary") &&
		(c.is(i-1, auxiliary|negator|filler) || strings.HasSuffix(c.word(i-1), "ly") || i == len(c.tokens)-1)
}

// givenUp reports whether the words were an intention that the sentence then
// takes back: "we meant to cancel but decided not to".
func (c clause) givenUp(first, last int) bool {
	intended := false
	for i := max(first-3, 0); i < first; i++ {
		intended = intended || Among(c.word(i), "considered thought planned going meant intended about nearly almost discussed")
	}
	contrasted := false
	for i := last + 1; intended && i < len(c.tokens); i++ {
		contrasted = contrasted || c.word(i) == "but"
		ends := i == len(c.tokens)-1 || i == len(c.tokens)-2 && Among(c.word(i+1), "to it")
		if contrasted && (ends && (c.is(i, negator) || c.word(i) == "against") || c.term(i) == "chang" && c.term(i+2) == "mind") {
			return true
		}
	}
	return false
}
