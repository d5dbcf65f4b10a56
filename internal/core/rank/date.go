package rank

import (
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A Date is a day or a month. What is not known of it is 0.
type Date struct{ year, month, day int }

// DayOf returns the day of a moment, in its own zone.
func DayOf(t time.Time) Date { return Date{t.Year(), int(t.Month()), t.Day()} }

// Terms returns what an item written on d is indexed under. No word looks like them.
func (d Date) Terms() []string {
	var terms []string
	for i, part := range []int{d.year, d.month, d.day} {
		if part > 0 {
			terms = append(terms, "§"+"ymd"[i:i+1]+strconv.Itoa(part))
		}
	}
	return terms
}

func datesIn(query string) (dates []Date) {
	const most = 4
	for _, date := range text.Dates(query) {
		if parts := strings.Split(date, "-"); len(parts) == 3 && len(dates) < most {
			var d Date
			for i, part := range []*int{&d.year, &d.month, &d.day} {
				*part, _ = strconv.Atoi(parts[i]) // an empty part is unknown
			}
			dates = append(dates, d)
		}
	}
	return dates
}

// nearness is 1 for an item written on d. It fades more slowly after d than
// before, since people mostly write of what has just happened.
func (d Date) nearness(written time.Time) float64 {
	const daysBefore, daysAfter = 2, 5
	on := DayOf(written)
	if d.year == 0 {
		d.year = on.year
	}
	first := time.Date(d.year, time.Month(d.month), max(d.day, 1), 0, 0, 0, 0, time.UTC)
	last := first
	if d.day == 0 {
		last = first.AddDate(0, 1, -1)
	}
	day := time.Date(on.year, time.Month(on.month), on.day, 0, 0, 0, 0, time.UTC)
	away := max(0, first.Sub(day).Hours()/24/daysBefore, day.Sub(last).Hours()/24/daysAfter)
	return 1 / (1 + away*away)
}
