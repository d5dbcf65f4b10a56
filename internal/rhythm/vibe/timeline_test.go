package vibe

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

func TestTimelineCutsAtModesGapsAndMidnight(t *testing.T) {
	now := time.Date(2026, 12, 20, 23, 50, 0, 0, time.FixedZone("", 3600))
	v, err := Open(Options{Dir: t.TempDir(), Now: func() time.Time { return now }})
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		after time.Duration
		mode  string
	}{{0, ""}, {4, "build"}, {4, ""}, {4, ""}, {40, ""}, {3, ""}} {
		now = now.Add(step.after * time.Minute)
		if _, err := v.SetMode(step.mode, ""); err != nil {
			t.Fatal(err)
		}
	}
	line, err := v.Timeline(2)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, day := range line.Days {
		for _, s := range day.Spans {
			got = append(got, fmt.Sprint(s.Mode, s.Start.Format(" 15:04"), s.End.Format("-15:04")))
		}
		got = append(got, day.Active.String())
	}
	want := []string{"off 23:50-23:54", "build 23:54-00:00", "10m0s", "build 00:00-00:02", "build 00:42-00:45", "5m0s"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
