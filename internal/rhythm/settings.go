package rhythm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// The settings that code reads. The rest are named only by rules.
const (
	IdleMinutes       = "activity.idle_threshold_minutes"
	NewSessionMinutes = "activity.new_session_minutes"
	SnoozeMinutes     = "nudges.snooze_minutes"
	Push              = "nudges.push"
	FrictionEnabled   = "friction.enabled"
	AutoExport        = "export.auto_export"
)

const largestSetting = 100_000

// A Key describes one setting.
type Key struct {
	Name     string
	Default  float64
	Least    float64
	Most     float64 // if not largestSetting
	Flag     bool    // true or false, held as 1 or 0
	Personal bool    // a project's file may not set it, nor an agent turn it on
	Meaning  string
}

// Keys lists every setting.
var Keys = slices.Concat(sessionKeys, bodyKeys, dialogueKeys, pastKeys)

var sessionKeys = []Key{
	{Name: "nudges.time_check_minutes", Default: 45, Least: 1, Meaning: "active minutes in a mode between check-ins"},
	{Name: "nudges.session_max_minutes", Default: 120, Least: 1, Meaning: "active minutes before cool-off is suggested"},
	{Name: "nudges.interaction_threshold", Default: 100, Least: 1, Meaning: "interactions in one mode before a nudge"},
	{Name: "nudges.cooldown_minutes", Default: 15, Meaning: "quiet minutes after a nudge"},
	{Name: "nudges.explore_drift_minutes", Default: 30, Least: 1, Meaning: "active minutes before busy exploring is drift"},
	{Name: "nudges.explore_drift_interactions", Default: 50, Meaning: "interactions above which exploring is busy"},
	{Name: "nudges.ship_drift_minutes", Default: 60, Least: 1, Meaning: "active minutes before shipping is drift"},
	{Name: SnoozeMinutes, Default: 30, Least: 1, Meaning: "the usual length of a snooze"},
	{Name: Push, Flag: true, Personal: true, Meaning: "show due nudges when the agent stops"},
	{Name: FrictionEnabled, Default: 1, Flag: true, Meaning: "question abrupt changes of mode"},
	{Name: AutoExport, Flag: true, Personal: true, Meaning: "export each session when it ends"},
	{Name: IdleMinutes, Default: 30, Least: 1, Meaning: "a gap this long is time away"},
	{Name: NewSessionMinutes, Default: 240, Least: 1, Meaning: "a gap this long starts a new session"},
}

// FindKey returns the setting with the given name, in any letter case.
func FindKey(name string) (Key, bool) {
	for _, key := range Keys {
		if strings.EqualFold(key.Name, strings.TrimSpace(name)) {
			return key, true
		}
	}
	return Key{}, false
}

// Parse reads a value for the setting. Its error never repeats the text, which may be a stranger's.
func (k Key) Parse(text string) (float64, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if k.Flag {
		switch text {
		case "true", "on", "yes", "1":
			return 1, nil
		case "false", "off", "no", "0":
			return 0, nil
		}
		return 0, fault.Invalid(k.Name+" cannot take that value", "give true or false")
	}
	most := cmp.Or(k.Most, largestSetting)
	if n, err := strconv.ParseFloat(text, 64); err == nil && n >= k.Least && n <= most {
		return n, nil
	}
	return 0, fault.Invalid(k.Name+" cannot take that value", fmt.Sprintf("give a number from %v to %v", k.Least, most))
}

// Typed returns a value of the setting as a bool or a number.
func (k Key) Typed(value float64) any {
	if k.Flag {
		return value != 0
	}
	return value
}

// Settings hold a value for every key.
type Settings map[string]float64

// Defaults returns the settings of someone who has changed none.
func Defaults() Settings {
	settings := make(Settings, len(Keys))
	for _, key := range Keys {
		settings[key.Name] = key.Default
	}
	return settings
}

// On reads a flag.
func (s Settings) On(key string) bool { return s[key] != 0 }

// Duration reads a number of minutes.
func (s Settings) Duration(key string) time.Duration {
	return time.Duration(s[key] * float64(time.Minute))
}
