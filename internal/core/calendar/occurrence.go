package calendar

import (
	"slices"
	"time"
)

// An Occurrence is one time that an event takes place.
type Occurrence struct {
	Title      string // if not that of the series
	Start, End time.Time
	AllDay     bool
}

// Between returns, in order, the occurrences that overlap a period, in the zone of from.
func (e *Event) Between(from, to time.Time) []Occurrence {
	if e.Cancelled {
		return nil
	}
	var found []Occurrence
	zone := from.Location()
	add := func(x Exception) {
		start, end := x.Slot.Begins(zone).In(zone), x.Slot.ends(zone).In(zone)
		if !x.Cancelled && start.Before(to) && (end.After(from) || start.Equal(from)) {
			found = append(found, Occurrence{x.Title, start, end, x.Slot.AllDay})
		}
	}
	// Each onward exception rules the series up to the next one.
	reigns := []Exception{{Of: e.Start, Slot: e.Slot}}
	for _, x := range e.Exceptions {
		if add(x); x.Onward {
			reigns = append(reigns, x)
		}
	}
	low, high := wallOf(from), wallOf(to)
	for _, x := range reigns {
		shift := x.Slot.Start - x.Of
		low, high = min(low, wallOf(from)-shift-Wall(x.Slot.Seconds)), max(high, wallOf(to)-shift)
	}
	for _, start := range e.starts(low-2*day, high+2*day) {
		for len(reigns) > 1 && reigns[1].Of <= start {
			reigns = reigns[1:]
		}
		if _, excepted := e.exception(start); !excepted {
			x := reigns[0]
			x.Slot.Start += start - x.Of
			add(x)
		}
	}
	slices.SortStableFunc(found, func(a, b Occurrence) int { return a.Start.Compare(b.Start) })
	return found
}
