package watch

import (
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A span is the tokens first to last of a sentence.
type span struct{ first, last int }

// periods often go unsaid, so only another one rules a subject out.
const periods = "daili week month quarter annual year"

// subjectSpans returns where s names the subject. Its last word must be there;
// the others may be elsewhere in the sentence, or in the title.
func subjectSpans(s sentence, subject []slot, title string) []span {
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
			case s.isNoun(at.first-1) && !s.breaksAt(at.first) && !slices.ContainsFunc(others, func(o slot) bool { return o.has(s.token(at.first - 1)) }):
				named = false // another kind of it
			case other.has(s.token(at.last + 1)):
				at.last++
			case !slices.ContainsFunc(s.tokens, other.has) && !slices.ContainsFunc(text.Tokens(title), other.has):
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
func resumedSubject(s sentence, all []text.Quantity) []span {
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
func precedes(s sentence, q text.Quantity, at span) bool {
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

func endsPhrase(s sentence, i int) bool {
	return i >= len(s.tokens) || s.breaksAt(i) || s.tokens[i].Stop && !s.wordIn(i, "to") || s.is(i, timing)
}

// namesAnother reports whether the subject only describes the next noun, as in "fee revenue".
func namesAnother(s sentence, at span) bool {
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

func hasWord(s sentence, from int, list string) bool {
	return slices.ContainsFunc(s.tokens[from:], func(t text.Token) bool { return text.Among(t.Word, list) })
}

// isObject reports whether the subject hangs on another noun: "the discount on the fee".
func isObject(s sentence, at span) bool {
	i := at.first - 1
	for i > 0 && at.first-i < 3 && (s.wordIn(i, determiners) || !s.tokens[i].Stop) {
		i--
	}
	return i > 0 && s.wordIn(i, "of on in from for to") && !s.breaksAt(i) && !s.breaksAt(i+1) &&
		(s.isNoun(i-1) || s.is(i-1, norm) || s.is(i-1, moving) && s.wordIn(i, "in of")) && (i < 2 || s.wordIn(i-2, determiners) || s.wordIn(i-3, determiners))
}

// reaches reports whether the sentence is still about the subject at token end.
func reaches(s sentence, at span, end int) bool {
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
		verbSeen = verbSeen || s.wordIn(i, auxiliaries) || s.is(i, moving|stating) || strings.HasSuffix(s.tokens[i].Word, "ed") || isNumeral(s.tokens[i].Word)
	}
	return true
}

// describes reports whether token i lies in a phrase that describes the subject: "the fee for cards and wallets".
func describes(s sentence, at span, i int) bool {
	return i > at.last+1 && s.wordIn(at.last+1, prepositions)
}

// pastAside returns the token after an aside in commas or brackets that opens at i, if a verb follows it.
func pastAside(s sentence, i, end int) (int, bool) {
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
func bringsSubject(s sentence, i, end int) bool {
	for j := i; j < end && (j == i || !s.opensClause(j)); j++ {
		switch {
		case !s.tokens[j].Stop && !s.is(j, timing|hedging|measuring) && (s.wordIn(j+1, "is are was were has") || strings.HasSuffix(s.tokens[j].Word, "ing") && !s.is(j, moving|stating) && s.is(j+1, moving|stating)),
			s.isNoun(j) && !s.wordIn(j, "compared versus instead higher"), s.is(j, norm),
			s.is(j, measuring) && !s.is(j, moving) && !s.wordIn(j-1, "new the that") && (!s.is(j, stating) || s.wordIn(j+1, "is was are were") || s.breaksAt(j+1)),
			s.wordIn(j, "we i you they he she there") && !hasWord(sentence{tokens: s.tokens[:end]}, j, "it now at to"):
			return true
		case s.wordIn(j, "it it's which that"), s.wordIn(j, auxiliaries), s.is(j, moving|stating) && !s.is(j, timing):
			return false
		case s.wordIn(j, prepositions) && !s.wordIn(j, "with"):
			return false
		}
	}
	return false
}
