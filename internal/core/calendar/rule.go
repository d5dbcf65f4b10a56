package calendar

import (
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/teambition/rrule-go"
)

// Limits on the work that one rule can ask for.
const (
	mostOccurrences = 100_000
	mostPerPeriod   = 48
	longestRule     = 512
	longestInterval = 10_000

	// The library seeks a rule's next date until the year 9999, even if it has none.
	// Dates repeat every 400 years, so moving them 19 cycles on ends that search at the horizon.
	cycles Wall = 19 * 146097 * day
)

var errTooDense = errors.New("it is too frequent or too intricate")

func (e *Event) compile(count int) (*rrule.RRule, error) {
	o, err := rrule.StrToROption(e.Rule)
	if err != nil {
		return nil, err
	}
	switch {
	case len(e.Rule) > longestRule, o.Interval > longestInterval, o.Freq > rrule.HOURLY, len(o.Byeaster) > 0, e.Start >= horizon,
		max(1, len(o.Byhour))*max(1, len(o.Byminute))*max(1, len(o.Bysecond)) > mostPerPeriod,
		len(o.Bysetpos) > 0 && o.Freq >= rrule.DAILY,
		o.Freq == rrule.HOURLY && len(o.Byhour) > 0 && o.Interval > 1: // it may never land on those hours
		return nil, errTooDense
	}
	if o.Freq == rrule.MONTHLY || len(o.Bymonth) > 0 {
		if slices.ContainsFunc(o.Byweekday, func(d rrule.Weekday) bool { return max(d.N(), -d.N()) > 5 }) {
			return nil, errors.New("no month has that many weeks")
		}
	}
	o.Dtstart, o.Until, o.Count = (e.Start + cycles).utc(), (e.last() + cycles).utc(), count
	if e.Until != nil {
		o.Until = (*e.Until + cycles).utc()
	}
	return rrule.NewRRule(*o)
}

// expand yields what a rule gives, in order.
func expand(rule *rrule.RRule) iter.Seq[Wall] {
	return func(yield func(Wall) bool) {
		// The library indexes past its tables on some rules, such as the 53rd Monday of a year. They end there.
		var step rrule.Next
		advance := func() (w Wall, ok bool) {
			defer func() { _ = recover() }()
			if step == nil {
				step = rule.Iterator()
			}
			t, ok := step()
			return wallOf(t) - cycles, ok
		}
		for range mostOccurrences {
			if w, ok := advance(); !ok || !yield(w) {
				return
			}
		}
	}
}

// repeat gives the event an RRULE, turning its COUNT or UNTIL into Until.
func (e *Event) repeat(text string) (err error) {
	defer func() {
		if err != nil {
			e.Rule, e.Until = "", nil
		}
	}()
	var parts []string
	count := 0
	for part := range strings.SplitSeq(strings.ToUpper(strings.Join(strings.Fields(text), "")), ";") {
		switch name, value, _ := strings.Cut(part, "="); {
		case name == "COUNT":
			count = number(value)
		case name == "UNTIL":
			end, err := parseSlot(value, "")
			if err != nil {
				return err
			}
			until := e.wall(end)
			if end.AllDay {
				until += day - 1
			}
			if until < horizon {
				e.Until = &until
			}
		case value != "" && part != "INTERVAL=1" && !strings.HasPrefix(name, "X-"):
			parts = append(parts, part)
		}
	}
	slices.Sort(parts)
	e.Rule = strings.Join(parts, ";")
	rule, err := e.compile(count)
	if err != nil {
		return err
	}
	last, seen := e.Start, 1 // the first start counts, whether or not the rule gives it
	if strings.Contains(e.Rule, "BY") && !hasDate(rule) {
		e.Until = &last
		return nil
	}
	for w := range expand(rule) {
		if w == e.Start {
			continue
		}
		if seen == count {
			break
		}
		if last, seen = w, seen+1; count <= 0 {
			return nil
		}
	}
	e.Until = &last
	return nil
}

// starts returns, in order, the starts that the series has between two times, before any exception.
func (e *Event) starts(from, to Wall) []Wall {
	if e.Partial {
		return nil
	}
	all := append([]Wall{e.Start}, e.Added...)
	if e.Rule != "" && e.last() > e.Start {
		if rule, err := e.compile(0); err == nil {
			for w := range expand(rule) {
				if w > to {
					break
				}
				if w >= from {
					all = append(all, w)
				}
			}
		}
	}
	all = slices.DeleteFunc(all, func(w Wall) bool { return w < from || w > to })
	slices.Sort(all)
	return slices.Compact(all)
}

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
