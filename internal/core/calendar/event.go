// Package calendar reads iCalendar, and says when an event takes place and how it has changed.
package calendar

import (
	"cmp"
	"slices"
	"time"
)

// A Wall is what a clock on the wall shows, as seconds since it showed 1970.
// Rules are expanded in these, so 09:00 stays 09:00 when the clocks change.
type Wall int64

const (
	day        = 24 * 60 * 60
	wallLayout = "2006-01-02T15:04:05"
	// horizon, the start of 2400, is where every series ends.
	horizon Wall = 13569465600
)

func wallOf(t time.Time) Wall {
	_, offset := t.Zone()
	return Wall(t.Unix() + int64(offset))
}

func (w Wall) utc() time.Time { return time.Unix(int64(w), 0).UTC() }
func (w Wall) midnight() Wall { return w - (w%day+day)%day }

func (w Wall) in(zone *time.Location) time.Time {
	t := w.utc()
	at := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
	if skipped := w - wallOf(at); skipped > 0 { // a time that the clocks jumped over falls after the jump
		at = at.Add(time.Duration(skipped) * time.Second)
	}
	return at
}

// MarshalText writes the time without a zone.
func (w Wall) MarshalText() ([]byte, error) { return w.utc().AppendFormat(nil, wallLayout), nil }

// UnmarshalText reads what MarshalText wrote.
func (w *Wall) UnmarshalText(text []byte) error {
	t, err := time.Parse(wallLayout, string(text))
	*w = wallOf(t)
	return err
}

// A Slot is one stretch of time.
type Slot struct {
	Start   Wall   `json:"start"`
	Zone    string `json:"zone,omitempty"` // an IANA name or a POSIX rule; empty for wherever the reader is
	Seconds int64  `json:"seconds,omitempty"`
	AllDay  bool   `json:"all_day,omitempty"`
}

// Begins returns the slot's start in its own zone or, if it has none, in local.
func (s Slot) Begins(local *time.Location) time.Time {
	return s.Start.in(cmp.Or(location(s.Zone), local))
}

func (s Slot) ends(local *time.Location) time.Time {
	return s.at(s.Start + Wall(s.Seconds)).Begins(local)
}

func (s Slot) at(start Wall) Slot {
	s.Start = start
	return s
}

// startsWith ignores a change of zone that leaves the moment as it was.
func (s Slot) startsWith(other Slot) bool {
	switch {
	case s.AllDay || other.AllDay:
		return s.Start.midnight() == other.Start.midnight()
	case s.Zone == "" || other.Zone == "":
		return s.Start == other.Start
	}
	return s.Begins(time.UTC).Equal(other.Begins(time.UTC))
}

// An Event is one series. Its JSON form is stored, so fields may be added but never renamed.
type Event struct {
	Slot                   // the first occurrence, whose zone the other walls are in
	Rule       string      `json:"rule,omitempty"`  // an RRULE, without COUNT or UNTIL
	Until      *Wall       `json:"until,omitempty"` // the rule gives nothing later
	Added      []Wall      `json:"added,omitempty"`
	Exceptions []Exception `json:"exceptions,omitempty"` // in the order of Of
	Cancelled  bool        `json:"cancelled,omitempty"`
	Sequence   int         `json:"sequence,omitempty"`
	Issued     Wall        `json:"issued,omitzero"`   // its DTSTAMP, in UTC
	ByMail     bool        `json:"by_mail,omitempty"` // this version came as an invitation or a cancellation
	Partial    bool        `json:"partial,omitempty"` // only its exceptions are known
	History    []Change    `json:"history,omitempty"` // what only a comparison of versions showed
}

// An Exception is one occurrence that departs from its series.
type Exception struct {
	Of        Wall   `json:"of"` // when the series has it start
	Slot      Slot   `json:"slot"`
	Title     string `json:"title,omitempty"` // if not that of the series
	Cancelled bool   `json:"cancelled,omitempty"`
	Onward    bool   `json:"onward,omitempty"` // later occurrences go the same way
	Alone     bool   `json:"alone,omitempty"`  // it came without its series
	Sequence  int    `json:"sequence,omitempty"`
}

func (e *Event) repeats() bool { return e.Rule != "" || len(e.Added) > 0 }

// last returns a time after which the series itself starts nothing.
func (e *Event) last() Wall {
	last := e.Start
	if e.Until != nil {
		last = max(last, *e.Until)
	} else if e.Rule != "" {
		last = max(last, horizon)
	}
	return slices.Max(append([]Wall{last}, e.Added...))
}

// Span returns times between which all the event's occurrences lie, in any zone.
func (e *Event) Span() (from, until time.Time) {
	last := e.last()
	first, end := slices.Min(append([]Wall{e.Start}, e.Added...)), last+Wall(e.Seconds)
	for _, x := range e.Exceptions {
		start := x.Slot.Start
		if first = min(first, start); x.Onward {
			start += max(0, last-x.Of)
		}
		end = max(end, start+Wall(x.Slot.Seconds))
	}
	// The odd microsecond keeps both clear of zero, which a store reads as no event.
	return (first - day).utc().Add(-time.Microsecond), (end + day).utc().Add(time.Microsecond)
}

// except adds exceptions. Of several for one occurrence, the last with the highest sequence wins.
func (e *Event) except(more ...Exception) {
	all := slices.Concat(e.Exceptions, more)
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b Exception) int { return cmp.Or(cmp.Compare(a.Of, b.Of), cmp.Compare(b.Sequence, a.Sequence)) })
	e.Exceptions = slices.CompactFunc(all, func(a, b Exception) bool { return a.Of == b.Of })
}

func (e *Event) exception(of Wall) (Exception, bool) {
	i, ok := slices.BinarySearchFunc(e.Exceptions, of, func(x Exception, of Wall) int { return cmp.Compare(x.Of, of) })
	if !ok {
		return Exception{}, false
	}
	return e.Exceptions[i], true
}

// place returns the start in the series that a date written in any form refers to.
func (e *Event) place(s Slot) Wall {
	switch {
	case e.AllDay && s.Zone == "UTC": // a local midnight, written in UTC
		return (s.Start + day/2 - 1).midnight()
	case e.AllDay:
		return s.Start.midnight()
	case s.AllDay:
		return s.Start + e.Start - e.Start.midnight()
	}
	return e.wall(s)
}

// wall returns the start of another slot on this one's clock.
func (s Slot) wall(other Slot) Wall {
	if zone := location(s.Zone); zone != nil && other.Zone != s.Zone {
		return wallOf(other.Begins(zone).In(zone))
	}
	return other.Start
}
