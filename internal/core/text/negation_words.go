package text

import (
	"strings"
	"sync"
)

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

func roleOf(t Token) role { return roles()[t.Term] }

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
		return Among(c.term(i+1), "plan idea propos") || Among(c.term(i+2), "plan idea propos")
	case "stop":
		return strings.HasSuffix(next, "ing")
	case "zero", "0":
		return next != "" && joined(c.s, c.tokens, i+1) && c.gap(i+1) != "-"
	case "avoid", "prevent":
		return c.word(i-1) != "to" || c.is(i-2, negator) || c.is(i-3, negator) || Among(c.word(i-2), "managed able")
	}
	return c.is(i, preventing)
}

// isIdiom reports whether the negator tokens[i] denies nothing that follows.
func (c clause) isIdiom(i int) bool {
	next := c.word(i + 1)
	return Among(next, "only just merely matter sooner later") || Among(c.word(i-1), "why") ||
		c.word(i-1) == "or" && Among(c.word(i-2), "whether it") ||
		c.word(i) == "no" && strings.HasPrefix(c.gap(i+1), ".") ||
		c.word(i) == "without" && Among(next, "notice warning") && i+2 < len(c.tokens)
}
