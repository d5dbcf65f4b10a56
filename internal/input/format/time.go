package format

import (
	"fmt"
	"net/mail"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/araddon/dateparse"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

const writeISO = "write it like 2024-02-01 or 2024-02-01T09:30:00Z"

// zoneOffset gives the abbreviations that have one common meaning. Go's own
// readers take those they do not know for UTC.
func zoneOffset(name string) (offset string, ok bool) {
	for _, z := range [...]struct{ name, offset string }{
		{"UT", "+0000"}, {"UTC", "+0000"}, {"GMT", "+0000"}, {"BST", "+0100"}, {"WET", "+0000"}, {"WEST", "+0100"},
		{"EST", "-0500"}, {"EDT", "-0400"}, {"CST", "-0600"}, {"CDT", "-0500"}, {"MST", "-0700"}, {"MDT", "-0600"},
		{"PST", "-0800"}, {"PDT", "-0700"}, {"CET", "+0100"}, {"CEST", "+0200"}, {"EET", "+0200"}, {"EEST", "+0300"},
		{"JST", "+0900"}, {"KST", "+0900"}, {"AEST", "+1000"}, {"AEDT", "+1100"}, {"NZST", "+1200"}, {"NZDT", "+1300"},
	} {
		if z.name == name {
			return z.offset, true
		}
	}
	return "", false
}

// mailTime reads a date in a mail header, and gives zero if it cannot.
func mailTime(s string, zone *time.Location) time.Time {
	s, _, _ = strings.Cut(s, "(")
	if s = strings.TrimSpace(s); s == "" {
		return time.Time{}
	}
	// The usual forms of a Date and of a separator, which net/mail is slow to reach.
	for _, layout := range [...]string{"Mon, 2 Jan 2006 15:04:05 -0700", time.ANSIC} {
		if t, err := time.ParseInLocation(layout, s, zone); err == nil && storable(t) {
			return t
		}
	}
	if t, err := mail.ParseDate(withOffset(s)); err == nil && storable(t) {
		return t
	}
	t, _ := parseTime(s, zone)
	return t
}

// namedOffset matches "GMT+7" and "UTC-03:30".
var namedOffset = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` ?(?:GMT|UTC?) ?([-+])(\d\d?):?(\d\d)?\b`) })

// withOffset replaces a zone's name at the end of a date, or before its year.
func withOffset(s string) string {
	if strings.Contains(s, "GMT") || strings.Contains(s, "UT") {
		s = namedOffset().ReplaceAllStringFunc(s, func(written string) string {
			m := namedOffset().FindStringSubmatch(written)
			return fmt.Sprintf(" %s%02s%02s", m[1], m[2], m[3])
		})
	}
	if strings.Contains(s, " +") || strings.Contains(s, " -") {
		return s
	}
	words := strings.Fields(s)
	for i := max(len(words)-2, 0); i < len(words); i++ {
		if offset, ok := zoneOffset(words[i]); ok {
			words[i] = offset
		}
	}
	return strings.Join(words, " ")
}

// storable reports whether RFC 3339 can spell t.
func storable(t time.Time) bool {
	_, offset := t.Zone()
	return t.Year() >= 1000 && t.Year() <= 9999 && max(offset, -offset) < 24*3600
}

var numericDate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d)\b,?`)
})

// parseTime reads a time as people and programs spell it.
func parseTime(s string, zone *time.Location) (time.Time, error) {
	for _, layout := range [...]string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "20060102T150405Z0700", "20060102T150405"} {
		if t, err := time.ParseInLocation(layout, strings.ToUpper(s), zone); err == nil && storable(t) {
			return t, nil
		}
	}
	unreadable := fault.Failed(fmt.Sprintf("the time %.60q cannot be read", s), writeISO)
	if n, err := strconv.ParseFloat(s, 64); err == nil && strings.Contains(s, ".") {
		s = strconv.FormatFloat(n, 'f', 0, 64) // a Unix time with a fraction
	}
	if len(s) > 200 { // the library starts again after each weekday or ordinal
		return time.Time{}, unreadable
	}
	spelled, err := yearFirst(s)
	if err != nil {
		return time.Time{}, err
	}
	t, err := dateparse.ParseIn(withOffset(spelled), zone)
	if err != nil || !storable(t) {
		return time.Time{}, unreadable
	}
	if name, offset := t.Zone(); offset == 0 && name != "" && t.Location() != zone {
		if known, _ := zoneOffset(name); known != "+0000" {
			return time.Time{}, unreadable
		}
	}
	return t, nil
}

// yearFirst rewrites a leading 31/01/2024 or 01/31/2024. With dots the day is first.
func yearFirst(s string) (string, error) {
	m := numericDate().FindStringSubmatch(s)
	if m == nil {
		return s, nil
	}
	day, _ := strconv.Atoi(m[1])
	month, _ := strconv.Atoi(m[3])
	year := m[4]
	switch {
	case month > 12:
		day, month = month, day
	case day <= 12 && day != month && m[2] != ".":
		return "", fault.Failed(fmt.Sprintf("the time %.60q is ambiguous: either the day or the month could be first", s), writeISO)
	}
	if len(year) == 2 {
		t, _ := time.Parse("06", year)
		year = strconv.Itoa(t.Year())
	}
	return fmt.Sprintf("%s-%02d-%02d%s", year, month, day, s[len(m[0]):]), nil
}
