package item

import "time"

// An Event is a calendar series.
type Event struct{}

// Span returns times between which all the event's occurrences lie.
func (e *Event) Span() (from, until time.Time) { return }
