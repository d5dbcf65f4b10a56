package mind

import (
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

const (
	// A subject line stands for one event for this long. "Your invoice" comes again with other news.
	conversationLasts = 21 * day
	// Of two quotes' words, the share that they have in common if they say the same.
	sameWords = 0.5
)

// Retells reports whether a judged passage only tells again what an earlier one for its entry told:
// in much the same words, or less clearly in the same conversation, and with no new amount or date.
func (ev Evidence) Retells(earlier Evidence) bool {
	if ev.When().Sub(earlier.When()).Abs() > 4*conversationLasts {
		return false
	}
	if text.NewFigure(earlier.Quote, ev.Quote) {
		return false
	}
	subject := text.Subject(ev.Title)
	sameConversation := subject != "" && subject == text.Subject(earlier.Title) && ev.When().Sub(earlier.When()).Abs() <= conversationLasts
	return sameConversation && ev.Score <= earlier.Score || wordsInCommon(ev.Quote, earlier.Quote) >= sameWords
}

func wordsInCommon(a, b string) float64 {
	distinct := func(s ...string) float64 {
		var terms []string
		for _, one := range s {
			terms = append(terms, text.Terms(one)...)
		}
		slices.Sort(terms)
		return float64(len(slices.Compact(terms)))
	}
	either := distinct(a, b)
	return (distinct(a) + distinct(b) - either) / max(either, 1)
}
