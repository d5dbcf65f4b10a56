// Package validate has the rules that conditionals and decisions share.
package validate

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

const (
	// Fewest is how many alternatives, rejected options or connections an entry needs.
	Fewest = 2
	// Certain is the confidence at which certainty becomes an alarm.
	Certain = 0.9
)

// Distinct trims options and drops those that are blank, repeated or among
// taken, ignoring case.
func Distinct(options []string, taken ...string) []string {
	seen := map[string]bool{"": true}
	for _, t := range taken {
		seen[Fold(t)] = true
	}
	var kept []string
	for _, option := range options {
		if folded := Fold(option); !seen[folded] {
			seen[folded] = true
			kept = append(kept, strings.TrimSpace(option))
		}
	}
	return kept
}

// Fold returns a form that is equal for texts that differ only in case or spacing.
func Fold(s string) string {
	return strings.ToLower(strings.ToUpper(strings.Join(strings.Fields(s), " ")))
}

// Confidence refuses anything outside 0 to 1, NaN included.
func Confidence(c float64) error {
	if c >= 0 && c <= 1 {
		return nil
	}
	return fault.Invalid("confidence is outside 0 to 1", "write 70% as 0.7")
}

// ParseConfidence reads 0.7, 0,7, 70% or 70. It refuses 1.5, which could be a share or a percentage.
func ParseConfidence(typed string) (*float64, error) {
	number, percent := strings.CutSuffix(strings.TrimSpace(typed), "%")
	c, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(number), ",", ".", 1), 64)
	if percent || c > 1 && c == math.Trunc(c) {
		c /= 100
	}
	if err != nil || Confidence(c) != nil {
		return nil, fault.Invalid(fmt.Sprintf("the confidence %q is not a number from 0 to 1, or from 0%% to 100%%", typed), "write it like 0.7 or 70%")
	}
	return &c, nil
}
