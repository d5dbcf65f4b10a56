package distill

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

const (
	mostClaims = 60   // in one reply
	claimSize  = 4000 // characters, with its quote
)

// A checked is a reading after code has been through it.
type checked struct {
	reading
	passed   []claim
	rejected []Rejection
	faults   []string // those that are worth sending back
}

func check(r reading, own []string, p part, related []mind.Entry) checked {
	result := checked{reading: r}
	if !r.framed() {
		result.faults = append(result.faults, "framework and blind_spots are required")
	}
	theirs := []string{p.title, p.text}
	for _, e := range related {
		if e.Origin.Kind != mind.Model {
			theirs = slices.Concat(theirs, []string{e.Value, e.Framing}, e.Alternatives, e.ReviseIf)
		}
	}
	claims := claimsIn(r, related)
	for _, c := range first(claims, mostClaims) {
		reason := c.flaw(own, p)
		if err := CheckWording(theirs, c.asserts...); reason == "" && err != nil {
			reason = err.Error()
			result.faults = append(result.faults, c.label+": "+reason)
		}
		if reason != "" {
			result.rejected = append(result.rejected, c.rejected(AtCheck, reason))
			continue
		}
		c.quote, _ = FindQuote(own, c.quote)
		result.passed = append(result.passed, c)
	}
	if extra := len(claims) - mostClaims; extra > 0 {
		result.rejected = append(result.rejected, Rejection{
			Stage: AtCheck, Claim: fmt.Sprintf("%d more claims", extra), Reason: fmt.Sprintf("one reply may make %d", mostClaims),
		})
	}
	return result
}

// flaw says why a claim cannot stand, whatever its wording.
func (c claim) flaw(own []string, p part) string {
	if c.broken != nil {
		return c.broken.Error()
	}
	if utf8.RuneCountInString(c.label+c.quote) > claimSize || len(llm.Data(c.said)) > claimSize*utf8.UTFMax {
		return fmt.Sprintf("it is longer than %d characters", claimSize)
	}
	if err := mind.CheckText(c.label); err != nil {
		return err.Error()
	}
	// A part joins stretches that were apart, and the verifier sees only the part, so both must have it.
	_, inItem := FindQuote(own, c.quote)
	_, inPart := FindQuote([]string{p.title, p.text}, c.quote)
	if !c.quoteless && (!inItem || !inPart) {
		return "the quote is not in the author's own words"
	}
	return ""
}
