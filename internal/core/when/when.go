// Package when reads dates as people type them, and writes them as people say them.
package when

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/araddon/dateparse"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A Direction says which way to look for a date that could be either, such as "Friday" or "3d".
type Direction int

// The directions.
const (
	Past   Direction = -1
	Future Direction = 1
)

const digits = "0123456789"

var dayLayouts = []string{"2 Jan", "2 January", "Jan 2", "January 2"}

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
	words, toward := plainWords(s, toward)
	if t, ok := span(words, now, toward); ok {
		return t, false, nil
	}
	if t, ok := namedDay(words, Midnight(now), toward); ok {
		return t, true, nil
	}
	switch days := writtenDays(words, now.Location()); {
	case len(days) > 1:
		return t, false, ambiguous(s)
	case len(days) == 1:
		return days[0], true, nil
	}
	t, err = dateparse.ParseIn(s, now.Location())
	// A bare year or month would be read as its first day, which is seldom what was meant.
	dayless := len(s) < len("20270131") || (len(strings.Fields(words)) == 2 && !strings.Contains(s, ":"))
	if err != nil || t.Year() < 1900 || dayless {
		return t, false, fault.Invalid(fmt.Sprintf("%q is not a date", s), "write it like 2027-01-31, '31 Jan', friday or 2w")
	}
	if _, err := dateparse.ParseStrict(s); errors.Is(err, dateparse.ErrAmbiguousMMDD) {
		return t, false, ambiguous(s)
	}
	return t, !strings.Contains(s, ":"), nil
}

func ambiguous(s string) error {
	return fault.Invalid(fmt.Sprintf("the date %q does not say which is the day and which the month", s), "write it as YYYY-MM-DD")
}

// plainWords drops the trimmings of a date, as in "the 3rd of May" or "2 days
// ago". A word that gives a direction overrides the one expected.
func plainWords(s string, toward Direction) (string, Direction) {
	var kept []string
	for word := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(s, ",", " "))) {
		switch word {
		case "in", "next":
			toward = Future
		case "ago", "last":
			toward = Past
		case "the", "of", "a":
		default:
			if ending := strings.TrimLeft(word, digits); slices.Contains([]string{"st", "nd", "rd", "th"}, ending) {
				word = strings.TrimSuffix(word, ending)
			}
			kept = append(kept, word)
		}
	}
	return strings.Join(kept, " "), toward
}

// writtenDays returns each day that s could be, if it ends in its year.
func writtenDays(s string, zone *time.Location) (days []time.Time) {
	s = strings.Join(strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune("./- ", r) }), " ")
	for _, layout := range append([]string{"2 1", "1 2"}, dayLayouts...) {
		if day, err := time.ParseInLocation(layout+" 2006", s, zone); err == nil && !slices.ContainsFunc(days, day.Equal) {
			days = append(days, day)
		}
	}
	return days
}

// span reads a distance from now, such as "36h", "3d" or "2 weeks".
func span(s string, now time.Time, toward Direction) (time.Time, bool) {
	unit := strings.TrimLeft(s, digits)
	n, err := strconv.Atoi(cmp.Or(strings.TrimSuffix(s, unit), "1"))
	if err != nil || n > 1000 {
		return now, false
	}
	n *= int(toward)
	switch strings.TrimSuffix(strings.TrimSpace(unit), "s") {
	case "h", "hour":
		return now.Add(time.Duration(n) * time.Hour), true
	case "d", "day":
		return now.AddDate(0, 0, n), true
	case "w", "week":
		return now.AddDate(0, 0, 7*n), true
	case "month":
		return now.AddDate(0, n, 0), true
	case "y", "year":
		return now.AddDate(n, 0, 0), true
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
	for _, layout := range dayLayouts {
		if day, err := time.Parse(layout, s); err == nil {
			for year := today.Year(); ; year += int(toward) { // 29 February may be years away
				t := time.Date(year, day.Month(), day.Day(), 0, 0, 0, 0, today.Location())
				if t.Month() == day.Month() && t.Compare(today) != -int(toward) {
					return t, true
				}
			}
		}
	}
	return today, false
}

// Midnight returns the start of t's day, in its zone.
func Midnight(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, t.Location())
}
