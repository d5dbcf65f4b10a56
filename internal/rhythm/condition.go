package rhythm

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A Comparison relates a fact to a threshold.
type Comparison string

// The comparisons.
const (
	AtLeast Comparison = ">="
	AtMost  Comparison = "<="
	Differs Comparison = "!="
	Equals  Comparison = "=="
	Over    Comparison = ">"
	Under   Comparison = "<"
)

// A Condition compares a fact with a number or a setting. As text it reads
// "active_minutes >= nudges.session_max_minutes".
type Condition struct {
	Fact      string
	Is        Comparison
	Threshold string
}

func (c Condition) String() string { return fmt.Sprintf("%s %s %s", c.Fact, c.Is, c.Threshold) }

// MarshalText writes the condition as a person would.
func (c Condition) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (c *Condition) UnmarshalText(text []byte) error {
	for _, is := range []Comparison{AtLeast, AtMost, Differs, Equals, Over, Under} {
		if fact, threshold, found := strings.Cut(string(text), string(is)); found {
			*c = Condition{strings.TrimSpace(fact), is, strings.TrimSpace(threshold)}
			return nil
		}
	}
	return fault.Invalid(fmt.Sprintf("%q is not a condition", text), `write one like "active_minutes >= 90"`)
}

func (c Condition) threshold(settings Settings) (float64, bool) {
	if value, ok := settings[c.Threshold]; ok {
		return value, true
	}
	value, err := strconv.ParseFloat(c.Threshold, 64)
	return value, err == nil && !math.IsNaN(value)
}

// test says whether the condition holds, and why. An unknown fact makes it false.
func (c Condition) test(facts Facts, settings Settings) (holds bool, why string) {
	value, known := facts[c.Fact]
	threshold, ok := c.threshold(settings)
	if !known || !ok {
		return false, c.Fact + " has no value"
	}
	switch c.Is {
	case AtLeast:
		holds = value >= threshold
	case AtMost:
		holds = value <= threshold
	case Differs:
		holds = value != threshold
	case Equals:
		holds = value == threshold
	case Over:
		holds = value > threshold
	case Under:
		holds = value < threshold
	}
	verdict := "needs"
	if holds {
		verdict = "meets"
	}
	return holds, fmt.Sprintf("%s is %v (%s %s %v)", c.Fact, math.Floor(value*100)/100, verdict, c.Is, threshold)
}
