package watch

import (
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// Asks reports whether a sentence is a question from start to end, and so states nothing.
func Asks(words string) bool {
	s := sentence{words, text.Tokens(words)}
	return len(s.tokens) > 0 && s.asks(0)
}

// states reports whether the sentence puts token i forward as so, and does not ask or suppose it.
func (s sentence) states(i int) bool { return !s.asks(i) && !s.supposes(i) }

const questionWords = "what when where who why how which any"

// asks reports whether token i lies in a question. "We are cancelling, can you confirm?"
// states its first clause, but "The fee is 3%, is that right?" only checks it.
func (s sentence) asks(i int) bool {
	switch ending := s.gap(len(s.tokens)); {
	case strings.ContainsAny(ending, "?？؟"):
	case strings.ContainsAny(ending, ".!:"):
		return false
	default:
		return s.opensQuestion(0)
	}
	if s.opensQuestion(0) || s.wordIn(0, questionWords) {
		return true
	}
	for j := i + 1; j < len(s.tokens); j++ {
		if s.breaksAt(j) || s.wordIn(j-1, "so") {
			requests := s.wordIn(j, "can could would will shall should") && s.wordIn(j+1, "you we i someone anyone") && j+2 < len(s.tokens)
			if requests || s.wordIn(j, questionWords+" please") {
				return false
			}
		}
	}
	return true
}

// opensQuestion reports whether a verb stands before its subject at token i.
func (s sentence) opensQuestion(i int) bool {
	return s.wordIn(i, "is are was were has does did will would can could isn't aren't wasn't hasn't doesn't didn't won't") &&
		(s.wordIn(i+1, determiners) || s.wordIn(i+1, "i we you he she it they there"))
}

// supposes reports whether token i lies in a condition, or in what would follow from one.
func (s sentence) supposes(i int) bool {
	imagined, ownClause := false, true
	for j := i - 1; j >= 0; j-- {
		ownClause = ownClause && !s.breaksAt(j+1)
		opens := j == 0 || s.breaksAt(j) || s.wordIn(j-1, "let's just now")
		switch {
		case s.wordIn(j, "if unless whether") || s.wordIn(j, "case") && s.wordIn(j-1, "in") && !s.wordIn(j+1, "you"),
			opens && s.wordIn(j, "suppose supposing imagine assume assuming"),
			s.wordIn(j, "should") && (j == 0 || opens && s.wordIn(j+1, determiners+" we you they it")), s.wordIn(j, "say") && s.wordIn(j-1, "let's"):
			if ownClause || imagined {
				return true
			}
		case s.wordIn(j, "hypothetically"):
			return true
		case ownClause && s.wordIn(j, "will would then but so because"):
			imagined, ownClause = s.wordIn(j, "would"), false
			if imagined && hasWord(s, i, "if") {
				return true
			}
		}
	}
	return false
}
