package calendar

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

const madeUpZone = "BEGIN:VTIMEZONE|TZID:Ours|BEGIN:STANDARD|DTSTART:16010101T030000|TZOFFSETTO:+0100|RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10|END:STANDARD|" +
	"BEGIN:DAYLIGHT|DTSTART:16010101T020000|TZOFFSETTO:+0200|RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3|END:DAYLIGHT|END:VTIMEZONE|"

// read takes lines split by "|" and VEVENTs by "||", and passes the event through its stored form.
func read(t *testing.T, events string) (e *Event, problems []string) {
	t.Helper()
	const open = "BEGIN:VEVENT|UID:a|"
	text := "BEGIN:VCALENDAR|" + madeUpZone + open + strings.ReplaceAll(events, "||", "|END:VEVENT|"+open) + "|END:VEVENT|END:VCALENDAR"
	s, err := Cut(strings.ReplaceAll(text, "|", "\n")).Groups[0].Read()
	if err != nil {
		t.Fatal(err)
	}
	stored, _ := json.Marshal(s.Event)
	if err := json.Unmarshal(stored, &e); err != nil {
		t.Fatal(err)
	}
	return e, s.Problems
}

var march = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)

const mondays = "DTSTART:20270301T090000Z|RRULE:FREQ=WEEKLY;COUNT=3"

func TestOccurrencesInMarch(t *testing.T) {
	const acrossTheChange = ":20270322T090000|RRULE:FREQ=WEEKLY"
	for events, want := range map[string]string{
		"DTSTART;TZID=Europe/Berlin" + acrossTheChange:                        "22 08:00, 29 07:00",
		"DTSTART;TZID=W. Europe Standard Time" + acrossTheChange:              "22 08:00, 29 07:00",
		"DTSTART;TZID=/mozilla.org/2005/Europe/Berlin" + acrossTheChange:      "22 08:00, 29 07:00",
		"DTSTART;TZID=(UTC+01:00) Amsterdam, Berlin" + acrossTheChange:        "22 08:00, 29 07:00",
		"DTSTART;TZID=Ours" + acrossTheChange:                                 "22 08:00, 29 07:00",
		`DTSTART;TZID="(GMT-03:30) Elsewhere"` + acrossTheChange:              "22 12:30, 29 12:30",
		`DTSTART;TZID="Europe/Rome:20270322T090000"`:                          "22 08:00",
		"DTSTART" + acrossTheChange:                                           "22 09:00, 29 09:00",
		"DTSTART;TZID=America/New_York:20270314T023000":                       "14 07:30",
		"DTSTART;VALUE=DATE:16040305|RRULE:FREQ=YEARLY":                       "05 00:00",
		"DTSTART;VALUE=DATE:20270228|DTEND;VALUE=DATE:20270301":               "",
		"DTSTART:20270228T230000Z|DURATION:PT2H":                              "28 23:00",
		"DTSTART:20270301T090000Z|RRULE:FREQ=DAILY;UNTIL=20270302T090000Z":    "01 09:00, 02 09:00",
		"DTSTART:20270302T090000Z|RRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=2;":        "02 09:00, 08 09:00",
		"DTSTART:20270301T090000Z|RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30":   "01 09:00",
		"DTSTART:20270301T090000Z|RRULE:FREQ=YEARLY;BYDAY=53MO":               "01 09:00",
		mondays + "|EXDATE:20270301T090000Z,20270315|RDATE:20270320T100000Z":  "08 09:00, 20 10:00",
		mondays + "|STATUS:CANCELLED":                                         "",
		mondays + "||RECURRENCE-ID:20270308T090000Z|DTSTART:20270310T110000Z": "01 09:00, 10 11:00, 15 09:00",
		mondays + "||RECURRENCE-ID:20270308T090000Z|STATUS:CANCELLED":         "01 09:00, 15 09:00",
		"SEQUENCE:2|DTSTART:20270302T090000Z||SEQUENCE:1|" + mondays:          "02 09:00",

		mondays + "||RECURRENCE-ID;RANGE=THISANDFUTURE:20270308T090000Z|DTSTART:20270318T100000Z": "01 09:00, 18 10:00, 25 10:00",
	} {
		e, problems := read(t, events)
		from, until := e.Span()
		var got []string
		for _, o := range e.Between(march, march.AddDate(0, 1, 0)) {
			got = append(got, o.Start.Format("02 15:04"))
			if o.Start.Before(from) || o.End.After(until) {
				t.Errorf("%s: %v is outside the span", events, o.Start)
			}
		}
		if strings.Join(got, ", ") != want || problems != nil {
			t.Errorf("%s: got %q %q, want %q", events, got, problems, want)
		}
	}
}

func TestRulesWithoutABoundAreNotFollowed(t *testing.T) {
	for _, rule := range []string{"FREQ=SECONDLY", "FREQ=HOURLY;INTERVAL=2;BYHOUR=2", "FREQ=DAILY;INTERVAL=9000000000000000000", "FREQ=DAILY;BYSETPOS=9", "often"} {
		if e, problems := read(t, "DTSTART:20270301T090000Z|RRULE:"+rule); len(problems) != 1 || len(e.Between(march, march.AddDate(1, 0, 0))) != 1 {
			t.Errorf("%s: %q", rule, problems)
		}
	}
}

func TestChangesBetweenVersions(t *testing.T) {
	const weekly, moved = "DTSTART:20270104T090000|RRULE:FREQ=WEEKLY", "||RECURRENCE-ID:20270308T090000|DTSTART:20270309T090000"
	for _, c := range [][3]string{
		{"DTSTART:20270302T090000Z", "DTSTART;TZID=Europe/Berlin:20270302T100000", ""},
		{"DTSTART:20270302", "DTSTART:20270303", "Moved: X, from Tue 2 Mar 2027 to Wed 3 Mar 2027"},
		{weekly, "DTSTART:20270201T090000|RRULE:FREQ=WEEKLY", ""},
		{weekly + ";COUNT=20", weekly, ""},
		{weekly, weekly + ";BYDAY=TH", "Moved: X, from Mon 1 Mar 2027 09:00 to Thu 4 Mar 2027 09:00, and later ones"},
		{weekly, weekly + ";UNTIL=20270310", "Cancelled: X, Mon 15 Mar 2027 09:00, and later ones"},
		{weekly + moved, weekly, "Moved: X, from Tue 9 Mar 2027 09:00 to Mon 8 Mar 2027 09:00"},
		{weekly, moved[2:], "Moved: X, from Mon 8 Mar 2027 09:00 to Tue 9 Mar 2027 09:00"},
		{moved[2:] + "|SEQUENCE:1", weekly, "Moved: X, from Mon 8 Mar 2027 09:00 to Tue 9 Mar 2027 09:00"},
		{weekly, "DTSTAMP:20270301T000000Z|STATUS:CANCELLED", "Cancelled: X, Mon 4 Jan 2027 09:00, and later ones"},
	} {
		old, _ := read(t, c[0])
		next, _ := read(t, c[1])
		if _, got, _ := strings.Cut(next.After(old, march).Describe("X"), "\n"); got != c[2] {
			t.Errorf("%s then %s: got %q", c[0], c[1], got)
		}
	}
}
