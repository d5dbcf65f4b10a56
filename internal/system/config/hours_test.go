package config

import (
	"testing"
	"time"
)

func TestQuietHoursAsPeopleTypeThem(t *testing.T) {
	for _, typed := range []string{"22:00-07:00", "22:00 – 7:00", "10pm to 7AM", "22.00-07.00"} {
		for hour, want := range map[int]bool{21: false, 22: true, 0: true, 6: true, 7: false} {
			if got := (Values{QuietHours: typed}).QuietAt(time.Date(2026, 3, 2, hour, 0, 0, 0, time.UTC)); got != want {
				t.Errorf("%q at %d: quiet is %v", typed, hour, got)
			}
		}
	}
	for _, typed := range []string{"22:00", "22:00-22:00", "25:00-07:00", "10-7"} {
		if hours(typed) == nil {
			t.Errorf("%q passed", typed)
		}
	}
}

func TestTheBriefKeepsToTheLocalClock(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	clocksChange := time.Date(2026, 3, 29, 12, 0, 0, 0, berlin)
	for want, v := range map[string]Values{"08:00": {}, "07:00": {BriefTime: "23:00", QuietHours: "22:00-07:00"}} {
		if at, on := v.BriefOn(clocksChange); !on || at.Format("15:04") != want {
			t.Errorf("%v: due at %v, want %s", v, at, want)
		}
	}
	if _, on := (Values{BriefTime: "Off"}).BriefOn(clocksChange); on {
		t.Error("the brief is not off")
	}
}
