package text

import "strings"

// longestScope is how many words a negation reaches over.
const longestScope = 12

// Negated reports whether the sentence denies what tokens[first..last] say,
// by a word before them in their clause or by what it then says of them.
func Negated(sentence string, tokens []Token, first, last int) bool {
	c := clause{sentence, tokens}
	return c.deniedBefore(first) || c.deniedAfter(first, last) || c.givenUp(first, last)
}

// IsNegator reports whether t is a word such as "not", "never" or "won't".
func IsNegator(t Token) bool { return roleOf(t)&negator != 0 }

// Breaks reports whether the gap between two words has a mark that ends a clause.
func Breaks(gap string) bool {
	return len(gap) > 1 && (strings.ContainsAny(gap, ",;:()[]—–|!?") || strings.Contains(gap, "- ")) || gap == "," || gap == ";"
}

type clause struct {
	s      string
	tokens []Token
}

func (c clause) word(i int) string { return wordAt(c.tokens, i) }
func (c clause) gap(i int) string  { return Gap(c.s, c.tokens, i) }

func (c clause) is(i int, r role) bool {
	return 0 <= i && i < len(c.tokens) && roleOf(c.tokens[i])&r != 0
}

func (c clause) term(i int) string {
	if i < 0 || i >= len(c.tokens) {
		return ""
	}
	return c.tokens[i].Term
}

// deniedBefore walks back to the start of the clause. Two denials cancel out.
func (c clause) deniedBefore(first int) bool {
	denied := false
	// "The cancellation" is taken for granted unless the verb is about its taking place.
	granted := c.isDefinite(first)
	embedded := false // a clause lies between, which only a verb of belief or report reaches into
	finite := false   // the words have a verb of their own, which an earlier "not" does not belong to
	for i, steps := first-1, 0; i >= 0 && steps < longestScope; i, steps = i-1, steps+1 {
		if Breaks(c.gap(i + 1)) {
			resumed, ok := c.acrossComma(i, first)
			if !ok {
				break
			}
			i = resumed
		}
		switch {
		case c.prevents(i):
			if embedded && !c.is(i, reporting) || granted && Among(c.term(i), "stop declin refus fail") {
				return denied
			}
			denied, granted, embedded, finite = !denied, false, false, false
		case c.is(i, negator):
			if c.isIdiom(i) || embedded || granted && steps > 1 && c.word(i+1) != "of" || finite && (!c.opensSubject(i) || c.isAside(i, first)) {
				return denied
			}
			return !denied
		case c.word(i) == "like" && c.is(i+1, subject):
			embedded, finite = false, false
		case c.is(i, factive) && !c.is(i-1, determiner), c.is(i, conjunction) && !c.continuesScope(i, first):
			return denied
		case c.word(i) == "with" && !c.is(i-1, occurring|negator) && c.word(i-1) != "through", c.word(i) == "due" && c.word(i+1) == "to" && i > 0 && !c.is(i-1, negator):
			return denied
		case c.is(i, reporting):
			granted, embedded, finite = granted && Among(c.word(i), "expected anticipated saw"), false, false
		case c.is(i, occurring):
			granted = false
		case c.is(i, subject) && !c.is(i-1, negator|auxiliary) && (!Among(c.word(i), "it you") || c.is(i+1, auxiliary)),
			c.word(i) == "that" && i < first-1,
			c.is(i, auxiliary) && !Among(c.word(i), "be been being have") && c.is(i-2, determiner) && c.word(i-3) != "of":
			embedded = true
		case c.isFinite(i):
			finite = true
		}
	}
	return denied
}

// isFinite reports whether tokens[i] is an auxiliary that follows its subject.
func (c clause) isFinite(i int) bool {
	adverb := Among(c.word(i-1), "to even ever yet longer") || strings.HasSuffix(c.word(i-1), "ly")
	return c.is(i, auxiliary) && !Among(c.word(i), "be been being having doing") && !c.is(i-1, negator|auxiliary) && !adverb
}

// opensSubject reports whether the negator tokens[i] starts a noun phrase: "none of", "not one".
func (c clause) opensSubject(i int) bool {
	return !c.is(i-1, auxiliary) &&
		(Among(c.word(i), "no none neither nor nothing nobody") || c.word(i) == "not" && Among(c.word(i+1), "a one"))
}

// isAside reports whether the words only give a circumstance of the denied verb: "no refund is due on cancelling".
func (c clause) isAside(denial, first int) bool {
	verb := false
	for i := denial; i < first; i++ {
		if verb && Among(c.word(i), "for on in during by from") {
			return true
		}
		verb = verb || c.is(i, auxiliary)
	}
	return false
}

func (c clause) isDefinite(first int) bool {
	for i := first - 1; i >= max(first-3, 0) && !Breaks(c.gap(i+1)); i-- {
		if c.tokens[i].Stop {
			return Among(c.word(i), "the your their our his her its my these")
		}
	}
	return false
}

// continuesScope reports whether the conjunction tokens[i] only joins words, or is a preposition.
func (c clause) continuesScope(i, first int) bool {
	switch c.word(i) {
	case "yet":
		return c.is(i-1, negator) || c.is(i-1, auxiliary)
	case "and":
		return c.word(i-1) == "ahead" && i == first-1
	}
	return false
}

// acrossComma returns where the clause goes on before the comma after
// tokens[i], if that comma closes an aside or parts the items of a list.
func (c clause) acrossComma(i, first int) (int, bool) {
	if !strings.ContainsAny(c.gap(i+1), ",)—–") {
		return 0, false
	}
	for j := i; j > 0 && j > i-8; j-- {
		if Breaks(c.gap(j)) {
			if c.is(j-1, negator) && j > 1 || c.word(j-1) == "to" || c.is(j-1, reporting) && !c.is(i+1, subject) {
				return j - 1, true
			}
			break
		}
	}
	for j := i + 1; j < min(len(c.tokens), first+7) && !c.is(j, subject|auxiliary|conjunction); j++ {
		if Among(c.word(j), "or nor") {
			return i, true
		}
	}
	return 0, false
}
