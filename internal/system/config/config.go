// Package config has the one table of a Mind's settings, and checks their values.
package config

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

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

// The keys of the settings that govern model work.
const (
	Provider       = "model.provider"
	BaseURL        = "model.base_url"
	KeyFrom        = "model.key"
	KeyCommand     = "model.key_command"
	IngestionModel = "model.ingestion"
	VerifierModel  = "model.verifier"
	HandsModel     = "model.hands"
	ModelJudge     = "model.judge"
	DailyCalls     = "model.daily_calls"
	DailyCost      = "model.daily_cost"
	InputPrice     = "model.input_price"
	OutputPrice    = "model.output_price"
	HandsDailyRuns = "hands.daily_runs"
	HandsDepth     = "hands.depth"
)

// Meaning is the key of the setting that chooses the local models, and MeaningOff the value for none.
const (
	Meaning    = "meaning"
	MeaningOff = "off"
)

// MeaningSeconds is the key of the setting that bounds how long a command judges.
const MeaningSeconds = "meaning.seconds"

var table = []Setting{
	{Key: "review.belief_days", Default: "14", Meaning: "days before a belief comes up for review", check: days},
	{Key: "review.decision_days", Default: "30", Meaning: "days before a decision comes up for review", check: days},
	{Key: "review.knowledge_days", Default: "90", Meaning: "days before a knowledge entry comes up for review", check: days},
	{Key: "review.question_days", Default: "14", Meaning: "days before an open question comes up for review", check: days},

	{Key: Meaning, Default: "english", Variable: "MINDFUL_HARNESS_MEANING", Meaning: "the local models that read for meaning: english, multilingual or off", check: localModels},
	{Key: MeaningSeconds, Default: "120", Meaning: "how long ingest and sync judge before they leave the rest for later", check: count},

	{Key: Provider, Default: "claude", Variable: "MINDFUL_HARNESS_PROVIDER", Meaning: "who answers model calls: claude, anthropic or openai", check: provider},
	{Key: BaseURL, Variable: "MINDFUL_HARNESS_BASE_URL", Meaning: "where an HTTP provider is; empty for its maker's address", check: address},
	{Key: KeyFrom, Default: "environment", Meaning: "where the provider's key is: environment, or keyring, which asks for it", check: keyPlace},
	{Key: KeyCommand, Meaning: "a command that prints the provider's key", check: func(string) error { return nil }},
	{Key: IngestionModel, Default: "haiku", Variable: "MINDFUL_HARNESS_INGESTION_MODEL", Meaning: "the model that distils items and suggests", check: modelName},
	{Key: VerifierModel, Meaning: "the model that verifies; empty for the ingestion model", check: optionalModelName},
	{Key: HandsModel, Default: "sonnet", Variable: "MINDFUL_HARNESS_HANDS_MODEL", Meaning: "the model of the worker, advocate and questioner", check: modelName},
	{Key: ModelJudge, Default: "off", Meaning: "on to have the ingestion model judge new passages as they come", check: onOrOff},
	{Key: DailyCalls, Default: "200", Meaning: "the most model calls in a day", check: count},
	{Key: DailyCost, Default: "2", Meaning: "the most US dollars spent on model calls in a day", check: dollars},
	{Key: InputPrice, Default: "0", Meaning: "US dollars for a million tokens sent to an HTTP provider", check: dollars},
	{Key: OutputPrice, Default: "0", Meaning: "US dollars for a million tokens from an HTTP provider", check: dollars},
	{Key: HandsDailyRuns, Default: "5", Meaning: "how many Hands may start by themselves in a day", check: count},
	{Key: HandsDepth, Default: "2", Meaning: "how long a chain of Hands starting Hands may be", check: count},

	{Key: BriefTime, Default: "08:00", Meaning: "the local time at which the daily brief is sent, or off", check: timeOfDay},
	{Key: QuietHours, Default: "none", Meaning: "when no notification is sent, such as 22:00-07:00", check: hours},
}

// GovernsModels reports whether a key decides where text is sent, or how much is spent.
func GovernsModels(key string) bool {
	return strings.HasPrefix(key, "model.") || strings.HasPrefix(key, "hands.")
}

func days(value string) error {
	if n, err := strconv.Atoi(value); err != nil || n < 1 || n > 36500 {
		return fault.Invalid(fmt.Sprintf("%q is not a number of days", value), "give a whole number from 1 to 36500")
	}
	return nil
}

func count(value string) error {
	if n, err := strconv.Atoi(value); err != nil || n < 0 || n > 1e6 {
		return fault.Invalid(fmt.Sprintf("%q is not a count", value), "give a whole number from 0 to 1000000")
	}
	return nil
}

func dollars(value string) error {
	if n, err := strconv.ParseFloat(value, 64); err == nil && n >= 0 && n <= 1e6 {
		return nil
	}
	return fault.Invalid(fmt.Sprintf("%q is not an amount of dollars", value), "give a plain number from 0 to 1000000, such as 2.50")
}

func onOrOff(value string) error {
	if value != "on" && value != "off" {
		return fault.Invalid(fmt.Sprintf("%q is neither on nor off", value), "give on or off")
	}
	return nil
}

// InKeyring is the value of KeyFrom for a key that the OS keeps.
const InKeyring = "keyring"

// keyPlace does not repeat the value, which may be a key.
func keyPlace(value string) error {
	if value != "environment" && value != InKeyring {
		return fault.Invalid("model.key says where the key is, and never holds one", "give keyring, and the key is asked for; or environment")
	}
	return nil
}

func provider(value string) error {
	if !slices.Contains([]string{"claude", "anthropic", "openai"}, value) {
		return fault.Invalid(fmt.Sprintf("%q is not a provider", value), "use claude, anthropic or openai (which also serves Ollama and llama.cpp)")
	}
	return nil
}

func localModels(value string) error {
	if !slices.Contains([]string{"english", "multilingual", MeaningOff}, value) {
		return fault.Invalid(fmt.Sprintf("%.40q is not a choice of local models", value), "use english, multilingual or off")
	}
	return nil
}

// address does not repeat the value, which may hold a key.
func address(value string) error {
	u, err := url.Parse(value)
	switch {
	case value == "":
		return nil
	case err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https"):
		return fault.Invalid("the base URL is not an http or https address", "write it like http://localhost:11434/v1")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return fault.Invalid("the base URL holds a password, query or fragment", "leave that out, and give the key in the environment")
	}
	return nil
}

func modelName(value string) error {
	unfit := func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }
	if value == "" || len(value) > 200 || value[0] == '-' || strings.ContainsFunc(value, unfit) {
		return fault.Invalid(fmt.Sprintf("%.40q is not a model's name", value), "give one word, such as haiku or llama3.2:3b")
	}
	return nil
}

func optionalModelName(value string) error {
	if value == "" {
		return nil
	}
	return modelName(value)
}
