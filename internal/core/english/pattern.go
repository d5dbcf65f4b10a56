package english

import (
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A Pattern is something that a text may say.
type Pattern interface {
	// Needs returns sets of terms. A text that has no whole set cannot say it.
	Needs() [][]string
	// Find returns, in order, the positions of the sentences that say it.
	Find(Text) []int
	// Nearly returns a passage that says it if it means what it might. It is for a text in which Find has found nothing.
	Nearly(Text) (NearMiss, bool)
}

// A Text is a title and numbered sentences, with quick ways to pass over most of them.
type Text interface {
	Title() string
	Len() int
	Sentence(i int) Sentence
	Amounts(i int) []Quantity
	// Quote returns sentences first to last, verbatim, or just the last if they do not stand together.
	Quote(first, last int) string
	// MayHave is false only if sentence i lacks one of the words, and MayHaveAmount only if it has no amount.
	MayHave(i int, words []Slot) bool
	MayHaveAmount(i int) bool
	// IsReadable reports whether sentence i is prose that states something.
	IsReadable(i int) bool
}

// A NearMiss is a passage that trips a rule if it means what it might. Grammar cannot tell, so it is for a judge.
type NearMiss struct {
	Sentences []string // one, or the one that names the subject and the one with the amount
	Quote     string   // verbatim, and ending in the last of them
	Claim     string   // what it would have to mean, such as "The fee will be 3.4%."
	Amount    bool     // it has one that is past the rule's bound
	Unread    bool     // it is not English, so only its amount is to go by
}

// NewSentence pairs a sentence with its tokens.
func NewSentence(words string, tokens []text.Token) Sentence { return Sentence{words, tokens} }

// A Sentence is one sentence, cut into tokens.
type Sentence struct {
	text   string
	tokens []text.Token
}

// token returns the i-th token, which is empty beyond either end.
func (s Sentence) token(i int) text.Token {
	if i < 0 || i >= len(s.tokens) {
		return text.Token{}
	}
	return s.tokens[i]
}

func (s Sentence) wordIn(i int, list string) bool { return text.Among(s.token(i).Word, list) }
func (s Sentence) gap(i int) string               { return text.Gap(s.text, s.tokens, i) }
func (s Sentence) breaksAt(i int) bool            { return Breaks(s.gap(i)) }
func (s Sentence) negated(first, last int) bool   { return Negated(s.text, s.tokens, first, last) }

// Asks reports whether a sentence is a question from start to end, and so states nothing.
func Asks(words string) bool {
	s := Sentence{words, Tokens(words)}
	return len(s.tokens) > 0 && s.asks(0)
}

// states reports whether the sentence puts token i forward as so, and does not ask or suppose it.
func (s Sentence) states(i int) bool { return !s.asks(i) && !s.supposes(i) }

const questionWords = "what when where who why how which any"

// asks reports whether token i lies in a question. "We are cancelling, can you confirm?"
// states its first clause, but "The fee is 3%, is that right?" only checks it.
func (s Sentence) asks(i int) bool {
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
func (s Sentence) opensQuestion(i int) bool {
	return s.wordIn(i, "is are was were has does did will would can could isn't aren't wasn't hasn't doesn't didn't won't") &&
		(s.wordIn(i+1, determiners) || s.wordIn(i+1, "i we you he she it they there"))
}

// supposes reports whether token i lies in a condition, or in what would follow from one.
func (s Sentence) supposes(i int) bool {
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
