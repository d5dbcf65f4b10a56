package watch

import (
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A level is a value that a sentence gives the subject.
type level struct {
	value  float64
	beyond int  // 1 after "over", -1 after "under"
	near   bool // "just over", "fell below": the value is about the number
	when   int
}

// latest returns the newest levels that s gives the subject.
func (c comparison) latest(s sentence, amounts []text.Quantity, spans []span) []level {
	var levels []level
	var owned *text.Quantity // the last amount that was the subject's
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
		case owned != nil && l.when != former && hasWord(sentence{tokens: s.tokens[:q.First]}, min(owned.Last, q.First), "then now since back before later"):
			l.when = max(l.when, last.when+1)
		}
		owned, last = &q, l
		if l.when != former && !isDenied(s, q, link) {
			levels = append(levels, l)
		}
	}
	newest := former
	for _, l := range levels {
		newest = max(newest, l.when)
	}
	return slices.DeleteFunc(levels, func(l level) bool { return l.when < newest })
}

// qualified reads the hedges before q, and returns the token before them, which links q to the sentence.
func qualified(s sentence, q text.Quantity) (l level, link int) {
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
func (c comparison) measures(s sentence, q text.Quantity, link int, at span) bool {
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

func belongs(s sentence, q text.Quantity, link int, at span) bool {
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
func isChange(s sentence, q text.Quantity, link int) bool {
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
