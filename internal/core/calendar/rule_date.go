package calendar

import (
	"slices"
	"time"

	"github.com/teambition/rrule-go"
)

// The library's last 28 years have every shape that a year can take.
var lastCycle = time.Date(9972, 1, 1, 0, 0, 0, 0, time.UTC)

// hasDate is false if no year has a date for the rule, which spares a search
// to the horizon. It tries a looser rule, with no interval, on one cycle of years.
func hasDate(rule *rrule.RRule) bool {
	o := rule.Options
	switch o.Freq {
	case rrule.DAILY, rrule.HOURLY:
		// A year at a time gives the same days, and is many times quicker.
		o.Freq, o.Byweekday = rrule.YEARLY, weekdaysReached(o)
		o.Byhour, o.Byminute, o.Bysecond = nil, nil, nil
		if len(o.Byweekday) == 0 {
			return false
		}
	case rrule.MONTHLY:
		if o.Bymonth = monthsReached(o); len(o.Bymonth) == 0 {
			return false
		}
	}
	if len(o.Bysetpos) > 0 { // a period that has any of them has the one nearest an end
		o.Bysetpos = []int{slices.MinFunc(o.Bysetpos, func(a, b int) int { return max(a, -a) - max(b, -b) })}
	}
	o.Dtstart, o.Until, o.Interval, o.Count = lastCycle, time.Time{}, 1, 0
	loose, err := rrule.NewRRule(o)
	if err != nil {
		return true
	}
	for range expand(loose) {
		return true
	}
	return false
}

// weekdaysReached returns those of a daily or hourly rule's weekdays that its interval lands on.
func weekdaysReached(o rrule.ROption) (days []rrule.Weekday) {
	const week = 7 * 24
	all := [...]rrule.Weekday{rrule.SU, rrule.MO, rrule.TU, rrule.WE, rrule.TH, rrule.FR, rrule.SA}
	first, step := int(o.Dtstart.Weekday())*24+o.Dtstart.Hour(), o.Interval
	if o.Freq == rrule.DAILY {
		step *= 24
	}
	var reached [len(all)]bool
	for i := range week {
		reached[(first+i*step)%week/24] = true
	}
	for i, d := range all {
		if reached[i] && (len(o.Byweekday) == 0 || slices.ContainsFunc(o.Byweekday, func(w rrule.Weekday) bool { return w.Day() == d.Day() })) {
			days = append(days, d)
		}
	}
	return days
}

// monthsReached returns those of a monthly rule's months that its interval lands on.
func monthsReached(o rrule.ROption) (months []int) {
	for i := range 12 {
		month := (int(o.Dtstart.Month())-1+i*o.Interval)%12 + 1
		if len(o.Bymonth) == 0 || slices.Contains(o.Bymonth, month) {
			months = append(months, month)
		}
	}
	return months
}
