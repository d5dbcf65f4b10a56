// Package belief provides the conditional: a claim that cannot be held without
// other readings beside it.
package belief

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
)

// A Draft is a conditional that has not been checked.
type Draft struct {
	Value        string   // what seems to be so
	Alternatives []string // two or more other readings of the same evidence
	Confidence   float64  // from 0 to 1
	Framing      string   // the point of view from which Value seems right
	ReviseIf     []string // what would change the holder's mind
}

// A Conditional is a claim held beside at least two other readings. The zero
// value holds nothing, and a Mind refuses it.
type Conditional struct{ d Draft }

// New checks d. Alternatives that are blank, repeated or a copy of the value,
// ignoring case and outer space, do not count and are dropped.
func New(d Draft) (Conditional, error) {
	d.Value = strings.TrimSpace(d.Value)
	if d.Value == "" {
		return Conditional{}, fault.Invalid("the value is blank", "say what seems to be so")
	}
	if err := validate.Confidence(d.Confidence); err != nil {
		return Conditional{}, err
	}
	d.Alternatives = validate.Distinct(d.Alternatives, d.Value)
	if n := len(d.Alternatives); n < validate.Fewest {
		return Conditional{}, fault.Missing(
			fmt.Sprintf("a claim needs 2 distinct alternatives and this has %d", n),
			"add another reading of the same evidence", "alternatives")
	}
	d.ReviseIf = validate.Distinct(d.ReviseIf)
	return Conditional{d}, nil
}

// Draft returns a copy of what c holds, to read or to revise and check again.
func (c Conditional) Draft() Draft {
	d := c.d
	d.Alternatives = slices.Clone(d.Alternatives)
	d.ReviseIf = slices.Clone(d.ReviseIf)
	return d
}

// Held reports whether c is so confident, at 0.9 or more, that it raises the
// certainty alarm.
func (c Conditional) Held() bool { return c.d.Confidence >= validate.Certain }

// String gives the claim with its confidence and alternatives.
func (c Conditional) String() string {
	return fmt.Sprintf("%s (%.2f; could also be: %s)",
		c.d.Value, c.d.Confidence, strings.Join(c.d.Alternatives, "; "))
}
