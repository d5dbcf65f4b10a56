// Package when reads dates as people type them, and writes them as people say them.
package when

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/araddon/dateparse"

	"github.com/mindful-harness/mindful-harness/internal/fault"
)

// A Direction says which way to look for a date that could be either, such as "Friday" or "3d".
type Direction int

// The directions.
const (
	Past   Direction = -1
	Future Direction = 1
)

// Start returns the moment that s names or, for a whole day, its first moment.
func Start(s string, now time.Time, toward Direction) (time.Time, error) {
	t, _, err := parse(s, now, toward)
	return t, err
}

// End returns the moment that s names or, for a whole day, its last moment.
func End(s string, now time.Time, toward Direction) (time.Time, error) {
	t, wholeDay, err := parse(s, now, toward)
	if wholeDay {
		t = t.AddDate(0, 0, 1).Add(-time.Second)
	}
	return t, err
}

func parse(s string, now time.Time, toward Direction) (t time.Time, wholeDay bool, err error) {
	s = strings.TrimSpace(s)
	if t, ok := span(s, now, toward); ok {
		return t, false, nil
	}
	if t, ok := namedDay(s, Midnight(now), toward); ok {
		return t, true, nil
	}
	if _, err := dateparse.ParseStrict(s); errors.Is(err, dateparse.ErrAmbiguousMMDD) {
		return t, false, fault.Invalid(fmt.Sprintf("the date %q does not say which is the day and which the month", s), "write it as YYYY-MM-DD")
	}
	t, err = dateparse.ParseIn(s, now.Location())
	if err != nil || t.Year() < 1900 {
		return t, false, fault.Invalid(fmt.Sprintf("%q is not a date", s), "write it like 2027-01-31, '31 Jan', friday or 2w")
	}
	return t, !strings.Contains(s, ":"), nil
}

// span reads a distance from now, such as "36h", "3d" or "2 weeks".
func span(s string, now time.Time, toward Direction) (time.Time, bool) {
	unit := strings.TrimLeft(s, "0123456789")
	n, err := strconv.Atoi(strings.TrimSuffix(s, unit))
	if err != nil || n > 100_000 {
		return now, false
	}
	n *= int(toward)
	switch strings.TrimSuffix(strings.ToLower(strings.TrimSpace(unit)), "s") {
	case "h", "hour":
		return now.Add(time.Duration(n) * time.Hour), true
	case "d", "day":
		return now.AddDate(0, 0, n), true
	case "w", "week":
		return now.AddDate(0, 0, 7*n), true
	case "month":
		return now.AddDate(0, n, 0), true
	}
	return now, false
}

// namedDay reads a day that is given without its year.
func namedDay(s string, today time.Time, toward Direction) (time.Time, bool) {
	for offset, name := range []string{"yesterday", "today", "tomorrow"} {
		if strings.EqualFold(s, name) {
			return today.AddDate(0, 0, offset-1), true
		}
	}
	for days := 1; days <= 7; days++ {
		t := today.AddDate(0, 0, days*int(toward))
		if strings.EqualFold(s, t.Format("Monday")) || strings.EqualFold(s, t.Format("Mon")) {
			return t, true
		}
	}
	for _, layout := range []string{"2 Jan", "2 January", "Jan 2", "January 2"} {
		if day, err := time.Parse(layout, s); err == nil {
			t := time.Date(today.Year(), day.Month(), day.Day(), 0, 0, 0, 0, today.Location())
			if t.Compare(today) == -int(toward) {
				t = t.AddDate(int(toward), 0, 0)
			}
			return t, true
		}
	}
	return today, false
}

// Midnight returns the start of t's day, in its zone.
func Midnight(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, t.Location())
}

// Date writes t's day in its own zone, with the year only if it is not this one.
func Date(t, now time.Time) string {
	if t.Year() == now.Year() {
		return t.Format("2 Jan")
	}
	return t.Format("2 Jan 2006")
}

// Day is like Date, but names the days of the past week.
func Day(t, now time.Time) string {
	for ago := range 7 {
		if t.Format(time.DateOnly) == now.AddDate(0, 0, -ago).Format(time.DateOnly) {
			if ago < 2 {
				return []string{"today", "yesterday"}[ago]
			}
			return t.Format("Monday")
		}
	}
	return Date(t, now)
}
