package when

import (
	"strings"
	"testing"
	"time"
)

// A Monday evening, when it is already Tuesday in UTC.
var now = time.Date(2026, 12, 7, 20, 0, 0, 0, time.FixedZone("", -8*3600))

func TestDatesAsPeopleTypeThem(t *testing.T) {
	for _, c := range []struct {
		toward    Direction
		want      string
		spellings string
	}{
		{Future, "2027-01-31 00:00", "2027-01-31|2027/01/31|20270131|31 Jan| 31  JAN |jan 31|January 31st|the 31st of January|31 Jan 2027|Jan 31, 2027|31.01.2027|31/1/2027|01/31/2027|31-Jan-2027"},
		{Past, "2026-01-31 00:00", "31 jan|31st January 2026"},
		{Future, "2027-03-03 00:00", "3/3/2027"},
		{Future, "2028-02-29 00:00", "29 Feb"},
		{Future, "2026-12-07 00:00", "Today|7 Dec"},
		{Future, "2026-12-08 00:00", "tomorrow|tue"},
		{Future, "2026-12-14 00:00", "monday|next Monday"},
		{Past, "2026-12-04 00:00", "Friday|last fri"},
		{Future, "2026-12-04 00:00", "last friday"},
		{Future, "2026-12-14 20:00", "7d|1w|1 week|in 7 days|in a week|next week|168h"},
		{Past, "2026-12-04 20:00", "3d|3 days ago"},
		{Future, "2027-12-07 20:00", "1y|12 months"},
		{Past, "2026-12-01 06:30", "2026-12-01T14:30:00Z|2026-12-01 06:30"},
	} {
		for s := range strings.SplitSeq(c.spellings, "|") {
			got, err := Start(s, now, c.toward)
			if err != nil || got.In(now.Location()).Format("2006-01-02 15:04") != c.want {
				t.Errorf("Start(%q) = %v, %v; want %s", s, got, err, c.want)
			}
		}
	}
}

func TestUnclearDatesAreRefusedWithTheCause(t *testing.T) {
	for cause, spellings := range map[string]string{
		"which is the day": "03/04/2027|3.4.2027|03-04-2027|3/4/2027 10:00",
		"is not a date":    "|soon|next|5|2027|2027-01|March 2027|2027-02-30|31 Feb|-3d",
	} {
		for s := range strings.SplitSeq(spellings, "|") {
			if got, err := Start(s, now, Future); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("Start(%q) = %v, %v; want %q", s, got, err, cause)
			}
		}
	}
}

func TestEndCoversAWholeDayButNotAMoment(t *testing.T) {
	for s, want := range map[string]string{"friday": "2026-12-11 23:59:59", "2026-12-11 10:00": "2026-12-11 10:00:00"} {
		if got, err := End(s, now, Future); err != nil || got.Format(time.DateTime) != want {
			t.Errorf("End(%q) = %v, %v; want %s", s, got, err, want)
		}
	}
}

func TestDayNamesThePastWeek(t *testing.T) {
	for ago, want := range map[int]string{0: "today", 1: "yesterday", 6: "Tuesday", 7: "30 Nov", -1: "8 Dec", 365: "7 Dec 2025"} {
		if got := Day(now.AddDate(0, 0, -ago), now); got != want {
			t.Errorf("%d days ago is %q, want %q", ago, got, want)
		}
	}
}
