package calendar

import (
	"cmp"
	"slices"
	"time"
)

const (
	mostChanges = 1000 // of each sort, the latest
	// lookAhead is how far two versions of a series are compared.
	lookAhead = 2 * 366 * day
)

// A Change is a move or a cancellation.
type Change struct {
	Title  string `json:"title,omitempty"` // if not that of the series
	From   Slot   `json:"from"`
	To     *Slot  `json:"to,omitempty"`      // nil if it was cancelled
	UpTo   *Wall  `json:"up_to,omitempty"`   // set if later occurrences, up to this one, went the same way
	Repeat int    `json:"repeats,omitempty"` // how often the same change was made before
}

// PastAt reports whether all that the change concerns was over by t.
func (c Change) PastAt(t time.Time) bool {
	last := c.From
	if c.UpTo != nil {
		last.Start = max(last.Start, *c.UpTo)
	}
	return !last.ends(t.Location()).After(t) && (c.To == nil || !c.To.ends(t.Location()).After(t))
}

// Changes returns every move and cancellation that is known of the event.
func (e *Event) Changes() []Change {
	var changes []Change
	last := e.last()
	for _, x := range latest(e.Exceptions) {
		c := Change{Title: x.Title, From: e.at(x.Of)}
		if x.Onward {
			c.UpTo = &last
		}
		if !x.Cancelled {
			c.To = &x.Slot
		}
		if x.Cancelled || !x.Slot.startsWith(c.From) {
			changes = append(changes, c)
		}
	}
	changes = append(changes, e.History...)
	if e.Cancelled {
		c := Change{From: e.Slot}
		if e.repeats() {
			c.UpTo = &last
		}
		changes = append(changes, c)
	}
	return changes
}

func latest[T any](list []T) []T { return list[max(0, len(list)-mostChanges):] }

// Supersedes reports whether the organiser issued e after other. Not every program counts its
// versions, and old mail is often read after the calendar, so an invitation's stamp counts too.
func (e *Event) Supersedes(other *Event) bool {
	if e.Partial || other.Partial {
		return false
	}
	if e.Sequence == other.Sequence && other.ByMail && !other.Cancelled {
		return e.Cancelled || other.Issued != 0 && e.Issued > other.Issued
	}
	return e.Sequence > other.Sequence
}

// StartsWith reports whether two events first take place at the same time.
func (e *Event) StartsWith(other *Event) bool { return e.startsWith(other.Slot) }

// Amends reports whether e may be a mere notice, which leaves the rest of old as it was.
func (e *Event) Amends(old *Event) bool { return (e.Partial || e.Cancelled) && !old.Partial }

// After returns the event as it stands once e has followed the version old, at now.
func (e *Event) After(old *Event, now time.Time) *Event {
	next := *e
	var carried []Exception
	switch {
	case e.Cancelled && e.Amends(old):
		next = *old
		next.Cancelled, next.Sequence = true, e.Sequence
		return &next
	case e.Partial:
		next = *old
		for _, x := range e.Exceptions {
			x.Of = old.place(e.at(x.Of))
			carried = append(carried, x)
		}
		next.except(carried...)
		return &next
	}
	for _, x := range old.Exceptions {
		x.Of = e.place(old.at(x.Of))
		if _, restated := e.exception(x.Of); x.Alone && !restated && x.Sequence > e.Sequence {
			carried = append(carried, x)
		}
	}
	next.except(carried...)
	next.History = slices.Clone(old.History)
	for _, c := range next.differences(old, now) {
		for _, earlier := range old.History {
			if earlier.From == c.From && *cmp.Or(earlier.To, &Slot{}) == *cmp.Or(c.To, &Slot{}) {
				c.Repeat = earlier.Repeat + 1
			}
		}
		next.History = append(next.History, c)
	}
	next.History = latest(next.History)
	return &next
}

// differences returns the changes that neither version shows by itself.
func (e *Event) differences(old *Event, now time.Time) (changes []Change) {
	if !old.Partial && !old.repeats() && !e.repeats() {
		if !e.startsWith(old.Slot) {
			changes = append(changes, Change{From: old.Slot, To: new(e.Slot)})
		}
		return changes
	}
	from := wallOf(now) - day
	to := max(from, min(old.Start, horizon), min(e.Start, horizon)) + lookAhead
	was, is := old.starts(from-day, to+day), e.starts(from-day, to+day)
	lost, gained := old.lacking(was, e, is, now, to), e.lacking(is, old, was, now, to)
	if len(lost) > 0 {
		c := Change{From: old.at(lost[0])}
		if len(gained) > 0 {
			c.To = new(e.at(gained[0]))
		}
		if len(lost) > 1 {
			c.UpTo = new(old.last())
		}
		changes = append(changes, c)
	}
	for _, x := range latest(old.Exceptions) {
		back := e.at(e.place(old.at(x.Of)))
		_, still := e.exception(back.Start)
		if _, held := slices.BinarySearch(is, back.Start); held && !still && !x.Cancelled && !x.Slot.startsWith(back) {
			changes = append(changes, Change{From: x.Slot, To: &back})
		}
	}
	return changes
}

// lacking returns those of e's starts, from now up to a limit, that another version does not have.
func (e *Event) lacking(starts []Wall, other *Event, others []Wall, now time.Time, limit Wall) (missing []Wall) {
	for _, start := range starts {
		slot := e.at(start)
		_, found := slices.BinarySearch(others, other.place(slot))
		if x, _ := e.exception(start); !found && !x.Cancelled && start <= limit && slot.ends(now.Location()).After(now) {
			missing = append(missing, start)
		}
	}
	return missing
}
