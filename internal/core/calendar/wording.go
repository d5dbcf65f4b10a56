package calendar

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
)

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
