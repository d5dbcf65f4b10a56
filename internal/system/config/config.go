// Package config has the one table of a Mind's settings, and checks their values.
package config

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// A Setting is one option and its value.
type Setting struct {
	Key      string `json:"key"`
	Value    string `json:"value"`
	Default  string `json:"default"`
	Meaning  string `json:"meaning"`
	Variable string `json:"variable,omitempty"` // in the environment, which overrides the stored value

	check func(string) error
}

// Values are the settings that a Mind has stored. The rest have their defaults.
type Values map[string]string

// All returns every setting with its present value.
func (v Values) All() []Setting {
	var all []Setting
	for _, s := range table {
		all = append(all, v.fill(s))
	}
	return all
}

func (v Values) fill(s Setting) Setting {
	s.Value = s.Default
	if stored, ok := v[s.Key]; ok && s.check(stored) == nil {
		s.Value = stored
	}
	if given := s.Override(); given != "" && s.check(given) == nil {
		s.Value = given
	}
	return s
}

// Override returns the value that the environment gives the setting, if any.
func (s Setting) Override() string { return strings.TrimSpace(os.Getenv(s.Variable)) }

// CheckEnvironment refuses an override that its setting cannot take, so that a
// slip in naming a local model does not send mail to the default one.
func CheckEnvironment() error {
	for _, s := range table {
		if given := s.Override(); given != "" {
			if err := s.check(given); err != nil {
				return fault.Invalid(s.Variable+": "+err.Error(), "")
			}
		}
	}
	return nil
}

// Find returns one setting with its present value.
func (v Values) Find(key string) (Setting, error) {
	var keys []string
	for _, s := range table {
		if s.Key == key {
			return v.fill(s), nil
		}
		keys = append(keys, s.Key)
	}
	return Setting{}, fault.Invalid(fmt.Sprintf("there is no setting %q", key), "use one of "+strings.Join(keys, ", "))
}

// Check refuses a value that the setting cannot take.
func (s Setting) Check(value string) error { return s.check(value) }

// Text returns a setting's present value, which is empty for an unknown key.
func (v Values) Text(key string) string {
	s, _ := v.Find(key)
	return s.Value
}

// Int returns the present value of a setting that is a whole number.
func (v Values) Int(key string) int {
	n, _ := strconv.Atoi(v.Text(key)) // checked by fill
	return n
}

// Float returns the present value of a setting that is a number.
func (v Values) Float(key string) float64 {
	n, _ := strconv.ParseFloat(v.Text(key), 64) // checked by fill
	return n
}

// Intervals returns the review interval of each kind that ages.
func (v Values) Intervals() mind.Intervals {
	intervals := mind.Intervals{}
	for _, kind := range mind.Kinds {
		if n := v.Int("review." + string(kind) + "_days"); n > 0 {
			intervals[kind] = time.Duration(n) * 24 * time.Hour
		}
	}
	return intervals
}
