package format

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

func TestPublicCalendars(t *testing.T) {
	const dir = "../../../../shared/data/calendar"
	table, err := os.ReadFile(filepath.Join(dir, "expected.tsv"))
	if err != nil {
		t.Skip("shared data is absent")
	}
	for _, row := range strings.Split(strings.TrimRight(string(table), "\n"), "\n")[1:] {
		cell := strings.Split(row, "\t")
		name, count, summary, start := cell[0], cell[3], cell[7], cell[9]
		o := walk(t, filepath.Join(dir, name))
		if len(o.items) > 0 && o.items[0].ExternalID == "" {
			count = cell[2] // the table counts the lack of a UID as one UID
		}
		if strconv.Itoa(len(o.items)) != count || o.errs != nil || o.warnings != nil {
			t.Errorf("%s: %d items, %q, %q", name, len(o.items), o.errs, o.warnings)
			continue
		}
		// The first VEVENT of a file may be an exception, so it is sought among the occurrences.
		first := o.items[0]
		at, err := time.Parse(time.RFC3339, start)
		if err != nil {
			at, _ = time.Parse(time.DateOnly, start)
		}
		found := start == "" && first.Title == summary
		for _, occurrence := range first.Event.Between(at, at.Add(time.Second)) {
			found = found || occurrence.Start.Equal(at) && (first.Title == summary || occurrence.Title == summary)
		}
		if !found && (first.Title != summary || !first.Time.Equal(at)) {
			t.Errorf("%s: %q at %v", name, first.Title, first.Time)
		}
		if !first.Time.Equal(at) {
			t.Logf("%s: the series starts %v, the first VEVENT %v", name, first.Time, start)
		}
	}
}

func readEvents(t *testing.T, events ...string) outcome {
	t.Helper()
	text := "BEGIN:VCALENDAR\n"
	for _, e := range events {
		text += "BEGIN:VEVENT\n" + strings.ReplaceAll(e, "|", "\n") + "\nEND:VEVENT\n"
	}
	return walk(t, write(t, t.TempDir(), "a.ics", text+"END:VCALENDAR\n"))
}

func TestOnlyARealChangeIsANewVersionOfAnEvent(t *testing.T) {
	const base = "UID:a|SUMMARY:Café|DTSTART:20270105T140000Z"
	read := func(e string) item.Item { return readEvents(t, e).items[0] }
	was := read(base)
	for _, same := range []string{
		base + "|DTSTAMP:20261201T000000Z|SEQUENCE:3|LAST-MODIFIED:20261201T000000Z",
		base + "|BEGIN:VALARM|DESCRIPTION:Soon|END:VALARM|not a line",
		"uid:a|summary:Caf\xc3\r\n \xa9|dtstart:20270105t140000z",
	} {
		if it := read(same); it.Digest != was.Digest || it.Text != was.Text {
			t.Errorf("%q is a new version", same)
		}
	}
	for _, change := range []string{"STATUS:CANCELLED", "LOCATION:Here", "DURATION:PT1H", "RRULE:FREQ=DAILY", "DESCRIPTION:Bring cake"} {
		if it := read(base + "|" + change); it.Digest == was.Digest || it.Identity != was.Identity {
			t.Errorf("%s is not a new version", change)
		}
	}
	gone := was.Cancelled()
	if gone.Digest == was.Digest || was.Event.Cancelled || gone.Cancelled().Digest != gone.Digest ||
		!strings.HasSuffix(gone.Text, "\nCancelled: Café, Tue 5 Jan 2027 14:00 UTC") {
		t.Errorf("deleted: %q", gone.Text)
	}
}

func TestABadEventIsNamedAndTheRestAreKept(t *testing.T) {
	o := readEvents(t, "UID:a|SUMMARY:Bad|DTSTART:soon", `UID:b|SUMMARY:One, two\; \x|DTSTART;TZID=Nowhere:20270105T140000|ATTENDEE;CN="A"B:mailto:a@a.example`)
	if len(o.items) != 1 || o.items[0].Title != `One, two; \x` || len(o.errs) != 1 || !strings.Contains(o.errs[0], `event 1: "Bad" has no start`) ||
		!slices.ContainsFunc(o.warnings, func(w string) bool { return strings.Contains(w, `"Nowhere" is unknown`) }) {
		t.Errorf("%+v", o)
	}
}
