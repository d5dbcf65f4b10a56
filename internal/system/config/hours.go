package config

import (
	"fmt"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// The keys of the settings that say when notifications go.
const (
	BriefTime  = "notify.brief_time"
	QuietHours = "notify.quiet_hours"
)

// QuietAt reports whether now, by its own zone's clock, is in the quiet hours.
func (v Values) QuietAt(now time.Time) bool {
	return v.quiet().holds(now.Hour()*60 + now.Minute())
}

// BriefOn returns when the brief is due on now's day, or false if it is off.
// A time in the quiet hours stands for their end.
func (v Values) BriefOn(now time.Time) (time.Time, bool) {
	minute, ok := minuteOfDay(v.Text(BriefTime))
	if quiet := v.quiet(); quiet.holds(minute) {
		minute = quiet.until
	}
	return time.Date(now.Year(), now.Month(), now.Day(), 0, minute, 0, 0, now.Location()), ok
}

// A span is part of each day, in minutes from midnight, which it may cross.
type span struct{ from, until int }

func (s span) holds(minute int) bool {
	if s.from <= s.until {
		return s.from <= minute && minute < s.until
	}
	return minute >= s.from || minute < s.until
}

func (v Values) quiet() span {
	s, _ := spanOf(v.Text(QuietHours))
	return s
}

func spanOf(value string) (span, bool) {
	start, end, _ := strings.Cut(strings.NewReplacer("–", "-", " to ", "-").Replace(value), "-")
	from, fromOK := minuteOfDay(start)
	until, untilOK := minuteOfDay(end)
	if !fromOK || !untilOK || from == until {
		return span{}, false
	}
	return span{from, until}, true
}

func minuteOfDay(value string) (int, bool) {
	if value = strings.ToLower(strings.ReplaceAll(value, " ", "")); value == "24:00" {
		return 0, true
	}
	for _, layout := range []string{"15:04", "15.04", "3:04pm", "3pm"} {
		if at, err := time.Parse(layout, value); err == nil {
			return at.Hour()*60 + at.Minute(), true
		}
	}
	return 0, false
}

func isOff(value string) bool {
	return strings.EqualFold(value, "off") || strings.EqualFold(value, "none")
}

func timeOfDay(value string) error {
	if _, ok := minuteOfDay(value); !ok && !isOff(value) {
		return fault.Invalid(fmt.Sprintf("%.40q is not a time of day", value), "write it like 08:00, or off")
	}
	return nil
}

func hours(value string) error {
	if _, ok := spanOf(value); !ok && !isOff(value) && value != "" {
		return fault.Invalid(fmt.Sprintf("%.40q is not two different times of day", value), "write it like 22:00-07:00, or none")
	}
	return nil
}
