package text

import "sync"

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
		intend intention plan chance way likely imply deny denial doubt unlikely untrue refute claim rumor truth risk see`,
		factive: `happy unhappy pleased thrilled glad surprise surprised wonder secret realize know tell warn inform
		notify mention hesitate wait forget regret blame help afford ignore understand like mind easy fair long
		cause explain excuse comment object`,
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
