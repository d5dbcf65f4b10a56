package when

import (
	"fmt"
	"time"
)

// Moment names the day of t as Day does, with its time on now's clock.
func Moment(t, now time.Time) string { return Day(t, now) + t.In(now.Location()).Format(" 15:04") }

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

// Minutes writes a length of time, as in "45 min" or "2 h 05 min".
func Minutes(n int) string {
	if n < 60 {
		return fmt.Sprintf("%d min", n)
	}
	return fmt.Sprintf("%d h %02d min", n/60, n%60)
}
