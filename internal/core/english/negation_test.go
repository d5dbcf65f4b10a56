package english

import (
	"slices"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

func TestNegated(t *testing.T) {
	for s, want := range map[string]bool{
		"We are not going to cancel":       true,
		"No plans to cancel":               true,
		"We won’t cancel":                  true,
		"We decided against cancelling":    true,
		"They ruled out cancelling":        true,
		"Pause instead of cancelling":      true,
		"I don't think they will cancel":   true,
		"Cancellation is off the table":    true,
		"Cancelling is not happening":      true,
		"We will cancel":                   false,
		"We are not happy and will cancel": false,
		"We have no choice but to cancel":  false,
		"They not only cancelled":          false,
		"We cannot avoid cancelling":       false,
		"Cancelling was not easy":          false,
		"If it does not work, cancel":      false,
	} {
		tokens := Tokens(s)
		i := slices.IndexFunc(tokens, func(t text.Token) bool { return t.Term == "cancel" })
		if got := Negated(s, tokens, i, i); got != want {
			t.Errorf("Negated(%q) = %t", s, got)
		}
	}
}
