// Package config has the one table of a Mind's settings, and checks their values.
package config

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/mind"
)

// A Setting is one option and its value.
type Setting struct {
	Key     string `json:"key"`
	Value   string `json:"value"`
	Default string `json:"default"`
	Meaning string `json:"meaning"`

	check func(string) error
}

var table = []Setting{
	{Key: "review.belief_days", Default: "14", Meaning: "days before a belief comes up for review", check: days},
	{Key: "review.decision_days", Default: "30", Meaning: "days before a decision comes up for review", check: days},
	{Key: "review.knowledge_days", Default: "90", Meaning: "days before a knowledge entry comes up for review", check: days},
	{Key: "review.question_days", Default: "14", Meaning: "days before an open question comes up for review", check: days},
}

func days(value string) error {
	if n, err := strconv.Atoi(value); err != nil || n < 1 || n > 36500 {
		return fault.Invalid(fmt.Sprintf("%q is not a number of days", value), "give a whole number from 1 to 36500")
	}
	return nil
}

// Values are the settings that a Mind has stored. The rest have their defaults.
type Values map[string]string

// All returns every setting with its present value.
func (v Values) All() []Setting {
	var all []Setting
	for _, s := range table {
		s.Value = s.Default
		if stored, ok := v[s.Key]; ok && s.check(stored) == nil {
			s.Value = stored
		}
		all = append(all, s)
	}
	return all
}

// Find returns one setting with its present value.
func (v Values) Find(key string) (Setting, error) {
	var keys []string
	for _, s := range v.All() {
		if s.Key == key {
			return s, nil
		}
		keys = append(keys, s.Key)
	}
	return Setting{}, fault.Invalid(fmt.Sprintf("there is no setting %q", key), "use one of "+strings.Join(keys, ", "))
}

// Check refuses a value that the setting cannot take.
func (s Setting) Check(value string) error { return s.check(value) }

// Intervals returns the review interval of each kind that ages.
func (v Values) Intervals() mind.Intervals {
	intervals := mind.Intervals{}
	for _, kind := range mind.Kinds {
		if s, err := v.Find("review." + string(kind) + "_days"); err == nil {
			n, _ := strconv.Atoi(s.Value) // checked by All
			intervals[kind] = time.Duration(n) * 24 * time.Hour
		}
	}
	return intervals
}
