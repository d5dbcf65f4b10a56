package rhythm

import (
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

// A Week sums up the sessions that began in the last seven days.
type Week struct {
	Days           []Day          `json:"days"` // oldest first
	Sessions       int            `json:"sessions"`
	ActiveMinutes  int            `json:"active_minutes"`
	LongestMinutes int            `json:"longest_minutes"`
	Switches       int            `json:"switches"`
	TimeInMode     map[Mode]int   `json:"time_in_mode"`
	Nudges         map[string]int `json:"nudges"` // by rule
}

// A Day sums up the sessions that began on one date.
type Day struct {
	Date          string `json:"date"`
	Sessions      int    `json:"sessions"`
	ActiveMinutes int    `json:"active_minutes"`
}

// WeekOf sums up the week that ends today, in now's zone. Of two records of
// one session, the later counts.
func WeekOf(sessions []Session, now time.Time) Week {
	week := Week{TimeInMode: map[Mode]int{}, Nudges: map[string]int{}}
	latest := map[string]Session{}
	for _, s := range sessions {
		latest[s.ID] = s
	}
	inMode := map[Mode]time.Duration{}
	for back := 6; back >= 0; back-- {
		day := Day{Date: when.Midnight(now).Add(12*time.Hour).AddDate(0, 0, -back).Format(time.DateOnly)}
		var active time.Duration
		for _, s := range latest {
			if s.Started.In(now.Location()).Format(time.DateOnly) != day.Date {
				continue
			}
			day.Sessions++
			active += s.Active()
			week.LongestMinutes = max(week.LongestMinutes, int(s.Active().Minutes()))
			week.Switches += len(s.Transitions)
			for mode, d := range s.InMode {
				inMode[mode] += d
			}
			for _, nudge := range s.Nudges {
				week.Nudges[nudge.Rule]++
			}
		}
		day.ActiveMinutes = int(active.Minutes())
		week.Days = append(week.Days, day)
		week.Sessions += day.Sessions
		week.ActiveMinutes += day.ActiveMinutes
	}
	for mode, d := range inMode {
		week.TimeInMode[mode] = int(d.Minutes())
	}
	return week
}
