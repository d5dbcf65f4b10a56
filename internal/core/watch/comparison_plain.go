package watch

import (
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// comparingWords gives the wordings of each sign, longer ones first.
const comparingWords = ">=:at least,at or above,reaches or exceeds;<=:at most,at or below;" +
	">:more than,greater than,higher than,longer than,larger than,over,above,exceeds,exceed,exceeding,beyond,past,tops,passes,surpasses;" +
	"<:less than,fewer than,lower than,shorter than,smaller than,under,below,beneath"

// longestSubject is how many words a plain comparison may have before its verb.
const longestSubject = 4

// Comparison returns the tripwire for a trigger that is plainly a comparison,
// such as "burn over 90k" or "if churn exceeds 5%".
func Comparison(trigger string) (Tripwire, bool) {
	trigger = strings.TrimRight(strings.Join(strings.Fields(trigger), " "), ".")
	s := sentence{trigger, text.Tokens(trigger)}
	amounts := text.QuantitiesIn(trigger, s.tokens)
	if len(amounts) != 1 || !isPlainTail(s, amounts[0]) {
		return Tripwire{}, false
	}
	bound := amounts[0]
	sign, end := signBefore(s, bound)
	for end > 0 && (s.wordIn(end-1, auxiliaries) || s.wordIn(end-1, "ever to stays remains takes") || end > 1 && s.is(end-1, moving) && !s.wordIn(end-1, "increase change cut")) {
		end--
	}
	first := 0
	for first < end && s.wordIn(first, "if when once the our my their its") {
		first++
	}
	if sign == "" || first == end || end-first > longestSubject || slices.ContainsFunc(s.tokens[first:end], func(t text.Token) bool {
		return t.Stop && !text.Among(t.Word, "of per")
	}) {
		return Tripwire{}, false
	}
	t := Tripwire{Kind: Number, Arg: trigger[s.tokens[first].Start:s.tokens[end-1].End] + " " + sign + " " + trigger[bound.Start:]}
	if t.Check() != nil {
		return Tripwire{}, false
	}
	return t, true
}

// isPlainTail reports whether no more than a noun or a period follows the bound.
func isPlainTail(s sentence, bound text.Quantity) bool {
	next := bound.Last + 1
	switch len(s.tokens) - next {
	case 0:
		return true
	case 1:
		return s.gap(next) == "/" || bound.Unit == "" && !s.tokens[next].Stop
	}
	return len(s.tokens)-next == 2 && s.wordIn(next, "a per")
}

// signBefore returns the sign that stands before the bound, and the token where its words start.
func signBefore(s sentence, bound text.Quantity) (sign string, start int) {
	if bound.First == 0 {
		return "", 0
	}
	if sign := strings.TrimSpace(s.text[s.tokens[bound.First-1].End:bound.Start]); sign != "" {
		return sign, bound.First
	}
	before := strings.ToLower(s.text[:bound.Start])
	for row := range strings.SplitSeq(comparingWords, ";") {
		sign, wordings, _ := strings.Cut(row, ":")
		for words := range strings.SplitSeq(wordings, ",") {
			if strings.HasSuffix(before, " "+words+" ") {
				return sign, bound.First - strings.Count(words, " ") - 1
			}
		}
	}
	return "", 0
}
