package english

import (
	"strings"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// longestScope is how many words a negation reaches over.
const longestScope = 12

// Negated reports whether the sentence denies what tokens[first..last] say,
// by a word before them in their clause or by what it then says of them.
func Negated(sentence string, tokens []text.Token, first, last int) bool {
	c := clause{sentence, tokens}
	return c.deniedBefore(first) || c.deniedAfter(first, last) || c.givenUp(first, last)
}

// IsNegator reports whether t is a word such as "not", "never" or "won't".
func IsNegator(t text.Token) bool { return roleOf(t)&negator != 0 }

// Breaks reports whether the gap between two words has a mark that ends a clause.
func Breaks(gap string) bool {
	return len(gap) > 1 && (strings.ContainsAny(gap, ",;:()[]—–|!?") || strings.Contains(gap, "- ")) || gap == "," || gap == ";"
}

type clause struct {
	s      string
	tokens []text.Token
}

func (c clause) word(i int) string { return wordAt(c.tokens, i) }
func (c clause) gap(i int) string  { return text.Gap(c.s, c.tokens, i) }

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
			if embedded && !c.is(i, reporting) || granted && text.Among(c.term(i), "stop declin refus fail") {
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
			granted, embedded, finite = granted && text.Among(c.word(i), "expected anticipated saw"), false, false
		case c.is(i, occurring):
			granted = false
		case c.is(i, subject) && !c.is(i-1, negator|auxiliary) && (!text.Among(c.word(i), "it you") || c.is(i+1, auxiliary)),
			c.word(i) == "that" && i < first-1,
			c.is(i, auxiliary) && !text.Among(c.word(i), "be been being have") && c.is(i-2, determiner) && c.word(i-3) != "of":
			embedded = true
		case c.isFinite(i):
			finite = true
		}
	}
	return denied
}

// isFinite reports whether tokens[i] is an auxiliary that follows its subject.
func (c clause) isFinite(i int) bool {
	adverb := text.Among(c.word(i-1), "to even ever yet longer") || strings.HasSuffix(c.word(i-1), "ly")
	return c.is(i, auxiliary) && !text.Among(c.word(i), "be been being having doing") && !c.is(i-1, negator|auxiliary) && !adverb
}

// opensSubject reports whether the negator tokens[i] starts a noun phrase: "none of", "not one".
func (c clause) opensSubject(i int) bool {
	return !c.is(i-1, auxiliary) &&
		(text.Among(c.word(i), "no none neither nor nothing nobody") || c.word(i) == "not" && text.Among(c.word(i+1), "a one"))
}

// isAside reports whether the words only give a circumstance of the denied verb: "no refund is due on cancelling".
func (c clause) isAside(denial, first int) bool {
	verb := false
	for i := denial; i < first; i++ {
		if verb && text.Among(c.word(i), "for on in during by from") {
			return true
		}
		verb = verb || c.is(i, auxiliary)
	}
	return false
}

func (c clause) isDefinite(first int) bool {
	for i := first - 1; i >= max(first-3, 0) && !Breaks(c.gap(i+1)); i-- {
		if c.tokens[i].Stop {
			return text.Among(c.word(i), "the your their our his her its my these")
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
		if text.Among(c.word(j), "or nor") {
			return i, true
		}
	}
	return 0, false
}

// deniedAfter reports whether the words are the subject of "is not happening" or the like.
func (c clause) deniedAfter(first, last int) bool {
	i := last + 1
	if c.word(first-1) == "non" || c.word(i) == "free" && c.gap(i) == "-" {
		return true
	}
	if strings.ContainsAny(c.gap(i), ":?") {
		return text.Among(c.word(i), "no none never not") && (i == len(c.tokens)-1 || Breaks(c.gap(i+1)) || c.is(i+1, occurring|reporting))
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
			return negated && (c.word(i) != "expected" || !text.Among(c.word(i-1), "wasn't weren't") && c.word(i-2) != "was")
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
		return c.is(i-1, auxiliary) || c.word(i-1) == "called" || text.Among(c.word(i+2), "table cards agenda")
	case "out":
		return c.word(i-1) == "ruled" || c.word(i+3) == "question"
	case "ruled", "called":
		return text.Among(c.word(i+1), "out off")
	}
	return text.Among(c.word(i), "unlikely averted avoided prevented denied false untrue unfounded baseless scrapped shelved abandoned unnecessary") &&
		(c.is(i-1, auxiliary|negator|filler) || strings.HasSuffix(c.word(i-1), "ly") || i == len(c.tokens)-1)
}

// givenUp reports whether the words were an intention that the sentence then
// takes back: "we meant to cancel but decided not to".
func (c clause) givenUp(first, last int) bool {
	intended := false
	for i := max(first-3, 0); i < first; i++ {
		intended = intended || text.Among(c.word(i), "considered thought planned going meant intended about nearly almost discussed")
	}
	contrasted := false
	for i := last + 1; intended && i < len(c.tokens); i++ {
		contrasted = contrasted || c.word(i) == "but"
		ends := i == len(c.tokens)-1 || i == len(c.tokens)-2 && text.Among(c.word(i+1), "to it")
		if contrasted && (ends && (c.is(i, negator) || c.word(i) == "against") || c.term(i) == "chang" && c.term(i+2) == "mind") {
			return true
		}
	}
	return false
}

// A role is what a word does to the reach of a negation.
type role uint16

const (
	negator     role = 1 << iota
	preventing       // denies its object
	deciding         // denies with "against"
	reporting        // passes a denial on to its clause: "I don't think we will"
	factive          // takes its object for granted: "not happy with"
	occurring        // says that its subject takes place
	conjunction      // opens another clause
	subject
	auxiliary
	determiner
	filler
)

var roles = sync.OnceValue(func() map[string]role {
	all := map[string]role{}
	for r, words := range map[role]string{
		negator: `no nor not neither never nobody none nothing without cannot hardly aint arent cant couldnt didnt doesnt
		dont hadnt hasnt havent isnt mightnt mustnt neednt shant shouldnt wasnt werent wont wouldnt`,
		preventing: "deny denial averted unlikely refute dismissed rejected doubt untrue",
		deciding:   "decide decision vote opt advise recommend choose argue",
		reporting: `think believe expect anticipate foresee true mean say suggest indicate indication sign evidence
		intend intention plan chance way likely imply deny denial doubt unlikely untrue refute claim rumor truth risk see suppose`,
		factive: `happy unhappy pleased thrilled glad surprise surprised wonder secret realize know tell warn inform
		notify mention hesitate wait forget regret blame help afford ignore understand like mind easy fair long
		cause explain excuse comment object alternative choice put escape resist hide`,
		occurring: `happen occur proceed ahead plan expect need necessary require consider option possible likely
		come take place materialize agenda table cards question find detect observe report confirm approve
		true case intend anticipate foresee warranted apply implement pursue exist want imminent contemplate discuss record`,
		conjunction: `and but so because although though however whereas while whilst if unless when since until after
		before which who why how despite except yet therefore hence thus then otherwise`,
		subject: "i we you he she it they there",
		auxiliary: `be have do will would shall should can could may might must aint arent cant couldnt didnt doesnt
		dont hadnt hasnt havent isnt shouldnt wasnt werent wont wouldnt cannot`,
		determiner: "the our your their his her its my",
		filler:     "going now longer look seem appear remain turned proved",
	} {
		for _, t := range Tokens(words) {
			all[t.Term] |= r
		}
	}
	return all
})

func roleOf(t text.Token) role { return roles()[t.Term] }

// prevents reports whether tokens[i] denies its object by its meaning.
func (c clause) prevents(i int) bool {
	next := c.word(i + 1)
	switch c.term(i) {
	case "rule":
		return next == "out" || c.word(i+2) == "out"
	case "call":
		return next == "off"
	case "against":
		return c.is(i-1, deciding) || c.is(i-2, deciding)
	case "instead", "free", "short":
		return next == "of" && c.word(i+2) != "charge"
	case "rather", "oppos":
		return next == "than" || next == "to"
	case "around":
		return c.word(i-1) == "way"
	case "far":
		return next == "from"
	case "fail", "refus", "declin", "unabl":
		return next == "to"
	case "drop", "abandon", "scrap", "shelv", "withdraw":
		return text.Among(c.term(i+1), "plan idea propos") || text.Among(c.term(i+2), "plan idea propos")
	case "stop":
		return strings.HasSuffix(next, "ing")
	case "zero", "0":
		return next != "" && joined(c.s, c.tokens, i+1) && c.gap(i+1) != "-"
	case "avoid", "prevent":
		return c.word(i-1) != "to" || c.is(i-2, negator) || c.is(i-3, negator) || text.Among(c.word(i-2), "managed able")
	}
	return c.is(i, preventing)
}

// isIdiom reports whether the negator tokens[i] denies nothing that follows.
func (c clause) isIdiom(i int) bool {
	next := c.word(i + 1)
	return text.Among(next, "only just merely matter sooner later") || text.Among(c.word(i-1), "why") ||
		c.word(i-1) == "or" && text.Among(c.word(i-2), "whether it") ||
		c.word(i) == "no" && strings.HasPrefix(c.gap(i+1), ".") ||
		c.word(i) == "without" && text.Among(next, "notice warning") && i+2 < len(c.tokens)
}
