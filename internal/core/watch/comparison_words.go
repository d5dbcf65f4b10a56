package watch

import (
	"strings"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A sense is what a word says about a number near it.
type sense uint16

const (
	moving    sense = 1 << iota // a number right after it is a change
	stating                     // a number right after it is a level
	measuring                   // a noun that leaves the subject the same: "churn rate"
	hedging                     // stands between a number and its verb
	timing                      // says when, and names no new subject
	norm                        // a noun for what should be, not what is
)

var senses = sync.OnceValue(func() map[string]sense {
	all := map[string]sense{}
	for s, words := range map[sense]string{
		moving: `rise raise increase grow climb jump spike surge soar go move change drop fall decrease decline dip
		slip slide shrink reduce reduction cut lower hike bump creep tick edge balloon swell improve worsen double triple
		halve plunge plummet tumble sink ease adjust revise update extend shorten lengthen stretch expand lift push bring
		gain lose add trim slash recover rebound degrade deteriorate shoot leap inch up down growth save`,
		stating: `be hit reach total average cost equal become remain stay stand sit come run land settle peak close end
		finish measure show read clock exceed top pass cross surpass breach touch hover hold take last charge pay
		quote set put leave give work look estimate project forecast expect report record amount say get have
		range vary`,
		measuring: `rate level figure number count total amount average value size time percentage ratio score price cost
		high low peak estimate forecast projection reading balance bill usage spend length period quote`,
		hedging: `about around roughly approximately approx nearly almost just only some a an the now still already currently
		exactly well slightly barely whopping mere flat new record full steady close somewhere closer more less fewer
		than over under above below beyond past least most between also then actually probably likely north south shy`,
		timing: `now today yesterday tomorrow currently previously formerly originally last next this week month quarter year
		day morning night overnight time ago earlier later start beginning effective january february march april may june
		july august september october november december monday tuesday wednesday thursday friday saturday sunday
		q1 q2 q3 q4 new old current going forward renewal back unchanged latest`,
		norm: "target budget goal limit cap threshold ceiling benchmark plan sla slo maximum minimum",
	} {
		for _, t := range text.Tokens(words) {
			all[t.Term] |= s
		}
	}
	return all
})

func (s sentence) is(i int, wanted sense) bool { return senses()[s.token(i).Term]&wanted != 0 }

// isNoun guesses that a word which is no known verb, adverb or time names a thing.
func (s sentence) isNoun(i int) bool {
	t := s.token(i)
	return t.Word != "" && !t.Stop && !isNumeral(t.Word) && !s.is(i, moving|stating|measuring|hedging|timing) &&
		!strings.HasSuffix(t.Word, "ed") && !strings.HasSuffix(t.Word, "ly") && !strings.HasSuffix(t.Word, "ing")
}

const (
	conjunctions = "and but while whereas although though because since so with plus if when as or despite after"
	prepositions = "of on for in from to at with by about per across"
)

// opensClause reports whether token i is the first after a mark or is a conjunction.
func (s sentence) opensClause(i int) bool {
	return s.breaksAt(i) || s.wordIn(i, conjunctions)
}

func (s sentence) clauseStart(i int) int {
	for i > 0 && !s.opensClause(i) {
		i--
	}
	return i
}
