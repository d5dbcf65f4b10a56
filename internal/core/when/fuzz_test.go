package when

import (
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/testkit/fuzztest"
)

func FuzzDates(f *testing.F) {
	for _, seed := range []string{"2 weeks ago", "next fri", "the 29th of Feb", "31.01.2027", "2027-01-31T09:30:00+01:00", "Jan 31, 2027 9:30 pm", "Mon, 1 Apr 2024 22:00:00 UTC"} {
		f.Add(seed, true)
	}
	today := time.Date(2026, 12, 21, 9, 0, 0, 0, time.FixedZone("", 3600))
	f.Fuzz(func(t *testing.T, s string, ahead bool) {
		toward := Past
		if ahead {
			toward = Future
		}
		start, err := Start(s, today, toward)
		if err != nil {
			fuzztest.Clear(t, err)
			return
		}
		if end, err := End(s, today, toward); err != nil || end.Before(start) || end.Sub(start) >= 24*time.Hour {
			t.Fatalf("it starts at %v and ends at %v: %v", start, end, err)
		}
		if _, err := start.MarshalJSON(); err != nil {
			t.Fatalf("%v cannot be stored: %v", start, err)
		}
		if back, err := Start(start.Format(time.RFC3339Nano), today, toward); start.Year() >= 1900 && (err != nil || !back.Equal(start)) {
			t.Fatalf("%v reads back as %v: %v", start, back, err)
		}
	})
}
