// Package calendar reads iCalendar, and says when an event takes place and how it has changed.
package calendar

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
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

const titleLength = 120

func (s Slot) String() string {
	if s.AllDay {
		return s.Start.utc().Format("Mon 2 Jan 2006")
	}
	return s.Start.utc().Format("Mon 2 Jan 2006 15:04")
}

func (s Slot) withZone(named bool) string {
	switch {
	case s.Zone == "" || !named && s.Zone != "UTC":
		return s.String()
	case isRule(s.Zone):
		return s.String() + s.Begins(nil).Format(" -07:00")
	}
	return s.String() + " " + s.Zone
}

// Line says the change in the words that Describe uses.
func (c Change) Line(title string) string {
	title = cmp.Or(c.Title, title, "an event")
	title = display.Short(title[:min(len(title), 8*titleLength)], titleLength)
	line := "Cancelled: " + title + ", " + c.From.withZone(false)
	if c.To != nil {
		named := c.From.Zone != c.To.Zone
		line = "Moved: " + title + ", from " + c.From.withZone(named) + " to " + c.To.withZone(named)
	}
	if c.UpTo != nil {
		line += ", and later ones"
	}
	if c.Repeat > 0 {
		line += fmt.Sprintf(" (%d times now)", c.Repeat+1)
	}
	return line
}

// Describe says when the event is and how it has changed, in lines of which none is blank.
func (e *Event) Describe(title string) string {
	when := "When: " + e.withZone(true)
	for part := range strings.SplitSeq(e.Rule, ";") {
		if frequency, ok := strings.CutPrefix(part, "FREQ="); ok && !strings.Contains(e.Rule, "INTERVAL=") {
			when += ", repeating " + strings.ToLower(frequency)
		} else if ok {
			when += ", repeating"
		}
	}
	if e.Until != nil {
		when += " until " + e.Until.utc().Format("2 Jan 2006")
	}
	lines := []string{when}
	for _, c := range e.Changes() {
		lines = append(lines, c.Line(title))
	}
	return strings.Join(lines, "\n")
}
