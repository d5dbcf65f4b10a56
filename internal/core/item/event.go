package item

import (
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/calendar"
)

// An Event is a calendar series. The text of its item opens with a paragraph
// that says when it is and how it has changed.
type Event = calendar.Event

// WithEvent returns the item with another Event, and a text that agrees with it.
func (it Item) WithEvent(e *Event) Item {
	if it.Event != nil {
		_, it.Text, _ = strings.Cut(it.Text, "\n\n")
	}
	it.Event, it.Text = e, strings.TrimSpace(e.Describe(it.Title)+"\n\n"+it.Text)
	return it
}

// Cancelled returns the version to store for an event that its calendar has deleted.
func (it Item) Cancelled() Item {
	if it.Event == nil || it.Event.Cancelled {
		return it
	}
	e := *it.Event
	e.Cancelled = true
	it.Digest += "-cancelled"
	return it.WithEvent(&e)
}
