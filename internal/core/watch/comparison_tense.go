package watch

import (
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// When a level holds, as far as its sentence says.
const (
	former = iota // given only to compare with
	past
	present
	coming
)

func isDenied(s sentence, q text.Quantity, link int) bool {
	return s.negated(q.First, q.Last) || link > 0 && !s.breaksAt(link+1) && s.is(link, stating|moving) && s.negated(link, link)
}

// whenHeld reads the tense and the time words of q's clause.
func whenHeld(s sentence, q text.Quantity, link int) int {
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
		case when == present && (i < q.First && s.wordIn(i, "was were had been") && !hasWord(sentence{tokens: s.tokens[:min(q.Last+3, len(s.tokens))]}, i, "this") || s.wordIn(i, "last ago")):
			when = past
		}
	}
	return when
}
