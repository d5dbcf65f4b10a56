package watch

import (
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

type sentence struct {
	text   string
	tokens []text.Token
}

// token returns the i-th token, which is empty beyond either end.
func (s sentence) token(i int) text.Token {
	if i < 0 || i >= len(s.tokens) {
		return text.Token{}
	}
	return s.tokens[i]
}

func (s sentence) wordIn(i int, list string) bool { return text.Among(s.token(i).Word, list) }
func (s sentence) gap(i int) string               { return text.Gap(s.text, s.tokens, i) }
func (s sentence) breaksAt(i int) bool            { return text.Breaks(s.gap(i)) }
func (s sentence) negated(first, last int) bool   { return text.Negated(s.text, s.tokens, first, last) }

// A rule is a tripwire made ready to try on items.
type rule interface {
	// needs returns sets of terms. An item that has no whole set cannot fire the rule.
	needs() [][]string
	// fires returns, in order, the positions of the sentences that set the rule off.
	fires(cut *cutter) []int
	// nearly returns a passage that would set off a rule that has not fired, if it means what it might.
	nearly(cut *cutter) (NearMiss, bool)
}

// compile fails for a tripwire that no item's words can set off.
func compile(t Tripwire, cues []string) (rule, bool) {
	switch t.Kind {
	case Mentions:
		var m mention
		for _, wording := range slices.Concat([]string{t.Arg}, cues) {
			m = append(m, phrasings(wording)...)
		}
		return m, len(m) > 0
	case Number:
		c, lack := parseComparison(t.Arg)
		for _, cue := range cues {
			c.addSubject(cue)
		}
		return c, lack == ""
	case Retraction:
		doi, ok := DOI(t.Arg)
		return retraction(doi), ok
	}
	return nil, false
}
