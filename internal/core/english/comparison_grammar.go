package english

import (
	"slices"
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
		for _, t := range Tokens(words) {
			all[t.Term] |= s
		}
	}
	return all
})

func (s Sentence) is(i int, wanted sense) bool { return senses()[s.token(i).Term]&wanted != 0 }

// isNoun guesses that a word which is no known verb, adverb or time names a thing.
func (s Sentence) isNoun(i int) bool {
	t := s.token(i)
	return t.Word != "" && !t.Stop && !IsNumeral(t.Word) && !s.is(i, moving|stating|measuring|hedging|timing) &&
		!strings.HasSuffix(t.Word, "ed") && !strings.HasSuffix(t.Word, "ly") && !strings.HasSuffix(t.Word, "ing")
}

const (
	conjunctions = "and but while whereas although though because since so with plus if when as or despite after"
	prepositions = "of on for in from to at with by about per across"
)

// opensClause reports whether token i is the first after a mark or is a conjunction.
func (s Sentence) opensClause(i int) bool {
	return s.breaksAt(i) || s.wordIn(i, conjunctions)
}

func (s Sentence) clauseStart(i int) int {
	for i > 0 && !s.opensClause(i) {
		i--
	}
	return i
}

// A level is a value that a sentence gives the subject.
type level struct {
	value  float64
	beyond int  // 1 after "over", -1 after "under"
	near   bool // "just over", "fell below": the value is about the number
	when   int
}

// latest returns the newest levels that s gives the subject.
func (c comparison) latest(s Sentence, amounts []Quantity, spans []span) []level {
	var levels []level
	var owned *Quantity // the last amount that was the subject's
	var last level
	for _, q := range amounts {
		value, fits := c.valueOf(q)
		if !fits {
			continue
		}
		l, link := qualified(s, q)
		l.value, l.when = value, whenHeld(s, q, link)
		between := ""
		if owned != nil && owned.End <= q.Start {
			between = strings.TrimSpace(s.text[owned.End:q.Start])
		}
		switch {
		case isChange(s, q, link) || !s.states(q.First):
			continue
		case text.Among(between, "-> → => ⇒ |") || between == "" && owned != nil && owned.End < q.Start:
			l.when = last.when + 1
		case text.Among(between, "- – or and") && !s.isNoun(q.Last+1), between == "to" && !s.wordIn(owned.First-1, "from"):
			l.when = last.when
		case !slices.ContainsFunc(spans, func(at span) bool { return c.measures(s, q, link, at) && belongs(s, q, link, at) }):
			continue
		case owned != nil && l.when != former && hasWord(Sentence{tokens: s.tokens[:q.First]}, min(owned.Last, q.First), "then now since back before later"):
			l.when = max(l.when, last.when+1)
		}
		owned, last = &q, l
		if l.when != former && !isDenied(s, q, link) {
			levels = append(levels, l)
		}
	}
	return newest(levels)
}

func newest(levels []level) []level {
	when := former
	for _, l := range levels {
		when = max(when, l.when)
	}
	return slices.DeleteFunc(levels, func(l level) bool { return l.when < when })
}

// qualified reads the hedges before q, and returns the token before them, which links q to the sentence.
func qualified(s Sentence, q Quantity) (l level, link int) {
	link = q.First - 1
	for ; link >= 0 && !s.breaksAt(link+1); link-- {
		switch {
		case s.wordIn(link, "over above beyond past more") && !s.wordIn(link+1, "or"):
			l.beyond = 1
		case s.wordIn(link, "under below less fewer"):
			l.beyond = -1
		case s.wordIn(link, "of") && s.wordIn(link-1, "north upwards excess"):
			l.beyond, link = 1, link-1
			if s.wordIn(link-1, "in") {
				link--
			}
		case s.wordIn(link, "of") && s.wordIn(link-1, "south short shy"):
			l.beyond, l.near, link = -1, true, link-1
		case s.wordIn(link, "just slightly barely"):
			l.near = true
		case s.wordIn(link, "to") && (s.wordIn(link-1, "close closer") || s.wordIn(link-1, "up") && s.wordIn(link-2, "is be of are")),
			s.wordIn(link, "at") && s.wordIn(link+1, "least most"), s.wordIn(link, "as high low much little") && s.wordIn(q.First-1, "as"):
		case !s.is(link, hedging) || s.wordIn(link, "closed closes recorded"):
			if text.Among(s.token(link).Term, "exceed surpass top pass") {
				l.beyond = 1
			}
			return l, link
		}
	}
	return l, link
}

// measures reports whether q is of the kind that the bound is, where just one of the two has a unit.
// "3 hot stocks" counts them and is no price, and "tickets cost $150" prices them and is no count.
func (c comparison) measures(s Sentence, q Quantity, link int, at span) bool {
	follows, next := q.First > at.last, q.Last+1
	switch {
	case q.Unit == "" && c.bound.Unit != "":
		return follows && (!s.isNoun(next) || s.breaksAt(next)) || strings.ContainsAny(s.tokens[q.First].Word, ".,k")
	case q.Unit == "" || c.bound.Unit != "" || !c.plural:
		return true
	}
	perThing := s.wordIn(next, "each apiece") || link > at.last && text.Among(s.token(link).Term, "cost pay charg spend last take sell get have")
	return !perThing && (follows || s.wordIn(next, "in of"))
}

func belongs(s Sentence, q Quantity, link int, at span) bool {
	if q.Last < at.first {
		return precedes(s, q, at)
	}
	if q.First <= at.last || !reaches(s, at, q.First) {
		return false
	}
	next := q.Last + 1
	described := s.isNoun(next) && !s.breaksAt(next) // "3% discount", "40 users"
	if described && q.Unit != "" && (s.wordIn(q.First-1, "a an the") || link > at.last && s.breaksAt(link+1)) {
		return false
	}
	partitive := s.wordIn(next, "of") && !s.breaksAt(next)
	switch {
	case link <= at.last:
		moved := s.is(at.first-1, moving) || s.wordIn(at.first-1, determiners) && s.is(at.first-2, moving)
		if moved && q.First == at.last+1 && !s.breaksAt(q.First) {
			return false // "cut churn 20%"
		}
		return !described || q.Unit == "" || !s.breaksAt(link+1)
	case s.breaksAt(link + 1):
		return !described && !partitive
	case s.wordIn(link, "to"):
		if slices.ContainsFunc(s.tokens[max(at.first-5, 0):link], func(t text.Token) bool { return senses()[t.Term]&moving != 0 || t.Word == "from" }) {
			return !s.wordIn(link-1, "due thanks applies apply")
		}
		return !partitive && !described && !s.wordIn(link-1, "due thanks applies apply applied according subject")
	case s.wordIn(link, "of"):
		return link-1 == at.last || s.is(link-1, measuring) && (link-2 == at.last || !s.isNoun(link-2) && s.wordIn(link-1, "high low peak average level rate figure"))
	case isObject(s, at):
		return false
	case s.wordIn(link, "at"):
		return !described || q.Unit == "" && s.is(link-1, stating|hedging)
	case s.wordIn(link, "from"):
		return true
	case s.wordIn(link, "it it's that's we're they're"), s.is(link, timing) && !described:
		return true
	case s.wordIn(link, "us you"):
		link--
	}
	return s.is(link, stating) && (!partitive || s.token(link).Term == "be" || link-at.last <= 2) ||
		link == at.last+1 && !partitive && (s.is(link, measuring) || strings.HasSuffix(s.token(link).Word, "ed")) ||
		s.is(link, moving) && link < q.First-1
}

// isChange reports whether q says by how much something moved or differs.
func isChange(s Sentence, q Quantity, link int) bool {
	next := q.Last + 1
	if s.wordIn(next, "a per") && s.is(next+1, timing) {
		next += 2
	}
	switch {
	case strings.HasSuffix(s.text[:q.Start], "+"), s.wordIn(link, "by another extra additional"),
		!s.breaksAt(next) && s.wordIn(next, "higher lower more less fewer cheaper faster slower longer shorter above below "+
			"under off increase rise drop decrease reduction cut hike jump ago earlier later"),
		!s.breaksAt(next) && s.wordIn(next, "over") && s.is(next+1, norm):
		return true
	case s.breaksAt(link + 1):
		return false
	case s.wordIn(link, "of"):
		return s.is(link-1, moving) && !s.wordIn(link-1, "growth")
	}
	// "Rose above 5%" is a level, "rose 5%" a change.
	return s.is(link, moving) && !s.wordIn(link, "growth") && !s.wordIn(link+1, "above below under beyond past") &&
		(!s.wordIn(link+1, "over") || s.wordIn(link, "up down"))
}

// A span is the tokens first to last of a sentence.
type span struct{ first, last int }

// periods often go unsaid, so only another one rules a subject out.
const periods = "daili week month quarter annual year"

// subjectSpans returns where s names the subject. Its last word must be there;
// the others may be elsewhere in the sentence, or in the title.
func subjectSpans(s Sentence, subject []Slot, title string) []span {
	var spans []span
	head, others := subject[len(subject)-1], subject[:len(subject)-1]
	for i, t := range s.tokens {
		if !head.has(t) {
			continue
		}
		at, named := span{i, i}, true
		for _, other := range slices.Backward(others) {
			switch from := max(at.first-3, 0); {
			case slices.ContainsFunc(s.tokens[from:at.first], other.has):
				at.first = from + slices.IndexFunc(s.tokens[from:at.first], other.has)
			case s.wordIn(at.last+1, prepositions) && other.has(s.token(at.last+2)):
				at.last += 2
			case text.Among(other.terms[0], periods):
				named = named && !text.Among(s.token(at.first-1).Term, periods)
			case s.isNoun(at.first-1) && !s.breaksAt(at.first) && !slices.ContainsFunc(others, func(o Slot) bool { return o.has(s.token(at.first - 1)) }):
				named = false // another kind of it
			case other.has(s.token(at.last + 1)):
				at.last++
			case !slices.ContainsFunc(s.tokens, other.has) && !slices.ContainsFunc(Tokens(title), other.has):
				named = false
			}
		}
		if named {
			spans = append(spans, at)
		}
	}
	// Where the words stand together, the last one alone is something else.
	if slices.ContainsFunc(spans, func(at span) bool { return at.first < at.last }) {
		return slices.DeleteFunc(spans, func(at span) bool { return at.first == at.last })
	}
	return spans
}

// resumedSubject returns the pronoun or the blank by which s goes on about the
// subject of the sentence before: "It is now 3%", or a value under its label.
func resumedSubject(s Sentence, all []Quantity) []span {
	for i := 0; i < min(len(s.tokens), 7) && !s.isNoun(i); i++ {
		if t := s.tokens[i]; text.Among(t.Term, "it that they") || t.Word == "this" && s.is(i+1, stating|moving) || s.is(i, measuring) && s.wordIn(i-1, "new") {
			return []span{{i, i}}
		}
	}
	if len(all) > 0 && len(s.tokens)-all[0].Last <= 3 && !s.isNoun(all[0].Last+1) &&
		(all[0].First == 0 || all[0].First == 1 && s.wordIn(0, "now new")) {
		return []span{{-1, -1}}
	}
	return nil
}

// precedes reports whether q describes the subject after it: "a 3% card fee", "8 months of runway".
func precedes(s Sentence, q Quantity, at span) bool {
	next := q.Last + 1
	if s.wordIn(next, "a per") && s.is(next+1, timing) {
		next += 2
	}
	if s.wordIn(q.First-1, "at") && q.First == 1 && s.breaksAt(next) && at.first-next <= 2 { // "At 3%, the fee is"
		return true
	}
	if next > at.first || at.first-next > 4 || namesAnother(s, at) || s.is(at.last+1, moving) && !s.breaksAt(at.last+1) && endsPhrase(s, at.last+2) {
		return false
	}
	for i := at.last + 1; s.wordIn(i, auxiliaries); i++ {
		if s.wordIn(i+1, "gone removed waived scrapped abolished replaced") {
			return false
		}
	}
	linked := s.wordIn(next, "is as be will")
	for i := next; i <= at.first; i++ {
		switch {
		case s.breaksAt(i):
			return false
		case i == at.first, i == next && s.wordIn(i, "of in worth"), linked && s.tokens[i].Stop:
		case s.tokens[i].Stop, s.is(i, moving), s.wordIn(i, "higher cheaper extra fewer less"), at.first-i > 2:
			return false
		}
	}
	return true
}

func endsPhrase(s Sentence, i int) bool {
	return i >= len(s.tokens) || s.breaksAt(i) || s.tokens[i].Stop && !s.wordIn(i, "to") || s.is(i, timing)
}

// namesAnother reports whether the subject only describes the next noun, as in "fee revenue".
func namesAnother(s Sentence, at span) bool {
	next := at.last + 1
	if at.last < 0 || s.token(at.last).Stop || s.breaksAt(next) || strings.ContainsAny(s.gap(next), "\t\n") {
		return false
	}
	plural := strings.HasSuffix(s.token(at.last).Word, "s")
	switch {
	case s.is(next, norm):
		return true
	case s.isNoun(next):
		// It may be a verb if it agrees with the subject and no other verb follows.
		return plural == strings.HasSuffix(s.token(next).Word, "s") ||
			s.is(next+1, stating|moving) && !s.wordIn(next+1, "up down") || s.breaksAt(next+1)
	}
	return !plural && s.wordIn(next, "increase reduction growth hike cut rise drop change") &&
		(s.wordIn(next+1, "of is was") || s.breaksAt(next+1)) && !hasWord(s, next, "to")
}

func hasWord(s Sentence, from int, list string) bool {
	return slices.ContainsFunc(s.tokens[from:], func(t text.Token) bool { return text.Among(t.Word, list) })
}

// isObject reports whether the subject hangs on another noun: "the discount on the fee".
func isObject(s Sentence, at span) bool {
	i := at.first - 1
	for i > 0 && at.first-i < 3 && (s.wordIn(i, determiners) || !s.tokens[i].Stop) {
		i--
	}
	return i > 0 && s.wordIn(i, "of on in from for to") && !s.breaksAt(i) && !s.breaksAt(i+1) &&
		(s.isNoun(i-1) || s.is(i-1, norm) || s.is(i-1, moving) && s.wordIn(i, "in of")) && (i < 2 || s.wordIn(i-2, determiners) || s.wordIn(i-3, determiners))
}

// reaches reports whether the sentence is still about the subject at token end.
func reaches(s Sentence, at span, end int) bool {
	if namesAnother(s, at) {
		return false
	}
	verbSeen := false
	for i := at.last + 1; i < end; i++ {
		if s.opensClause(i) {
			if after, ok := pastAside(s, i, end); ok && !verbSeen {
				i = after - 1
				verbSeen = true
				continue
			}
			// Before its verb, a subject may be one of several: "fees and charges are".
			if bringsSubject(s, i, end) && (verbSeen || !s.wordIn(i, "and with") || s.breaksAt(i) || !describes(s, at, i)) {
				return false
			}
		}
		verbSeen = verbSeen || s.wordIn(i, auxiliaries) || s.is(i, moving|stating) || strings.HasSuffix(s.tokens[i].Word, "ed") || IsNumeral(s.tokens[i].Word)
	}
	return true
}

// describes reports whether token i lies in a phrase that describes the subject: "the fee for cards and wallets".
func describes(s Sentence, at span, i int) bool {
	return i > at.last+1 && s.wordIn(at.last+1, prepositions)
}

// pastAside returns the token after an aside in commas or brackets that opens at i, if a verb follows it.
func pastAside(s Sentence, i, end int) (int, bool) {
	if !s.breaksAt(i) {
		return 0, false
	}
	for j := i + 1; j <= end; j++ {
		if s.breaksAt(j) {
			return j, s.wordIn(j, auxiliaries) || s.is(j, moving|stating) || j == end && strings.Contains(s.gap(j), ")")
		}
	}
	return 0, false
}

// bringsSubject reports whether the clause that opens at i starts with a noun of its own.
func bringsSubject(s Sentence, i, end int) bool {
	for j := i; j < end && (j == i || !s.opensClause(j)); j++ {
		switch {
		case !s.tokens[j].Stop && !s.is(j, timing|hedging|measuring) && (s.wordIn(j+1, "is are was were has") || strings.HasSuffix(s.tokens[j].Word, "ing") && !s.is(j, moving|stating) && s.is(j+1, moving|stating)),
			s.isNoun(j) && !s.wordIn(j, "compared versus instead higher"), s.is(j, norm),
			s.is(j, measuring) && !s.is(j, moving) && !s.wordIn(j-1, "new the that") && (!s.is(j, stating) || s.wordIn(j+1, "is was are were") || s.breaksAt(j+1)),
			s.wordIn(j, "we i you they he she there") && !hasWord(Sentence{tokens: s.tokens[:end]}, j, "it now at to"):
			return true
		case s.wordIn(j, "it it's which that"), s.wordIn(j, auxiliaries), s.is(j, moving|stating) && !s.is(j, timing):
			return false
		case s.wordIn(j, prepositions) && !s.wordIn(j, "with"):
			return false
		}
	}
	return false
}

// When a level holds, as far as its sentence says.
const (
	former = iota // given only to compare with
	past
	present
	coming
)

func isDenied(s Sentence, q Quantity, link int) bool {
	return s.negated(q.First, q.Last) || link > 0 && !s.breaksAt(link+1) && s.is(link, stating|moving) && s.negated(link, link)
}

// whenHeld reads the tense and the time words of q's clause.
func whenHeld(s Sentence, q Quantity, link int) int {
	ranges := s.wordIn(link, "from") && text.Among(s.token(link-1).Term, "rang vari start")
	if !ranges && !s.breaksAt(link+1) && (s.wordIn(link, "from vs versus against") || s.wordIn(link-1, "compared instead used") ||
		s.wordIn(link, "be") && s.wordIn(link-2, "used") || s.wordIn(link, "rather higher lower")) {
		return former
	}
	when := present
	if s.wordIn(link, "to") {
		when = coming
	}
	start := s.clauseStart(q.First)
	if start == q.First && start > 0 && strings.Contains(s.gap(start), ":") {
		start = s.clauseStart(start - 1)
	}
	for i := start; i < len(s.tokens) && (i <= q.Last || !s.opensClause(i) && !s.wordIn(i, "to from")); i++ {
		switch {
		case s.wordIn(i, "old previous former previously formerly originally") && !s.wordIn(link, "to") && (i < q.First || !s.wordIn(i-1, "the a")):
			if !s.wordIn(i-2, "than from on") && !s.wordIn(i-1, "as") {
				return former
			}
		case i < q.First && s.wordIn(i, "will new becomes"), s.wordIn(i, "next"):
			when = coming
		case s.wordIn(i, "now today") && when == past:
			when = present
		case when == present && (i < q.First && s.wordIn(i, "was were had been") && !hasWord(Sentence{tokens: s.tokens[:min(q.Last+3, len(s.tokens))]}, i, "this") || s.wordIn(i, "last ago")):
			when = past
		}
	}
	return when
}
