package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/emersion/go-ical"
)

// A Series is an event with the words that go with it.
type Series struct {
	Event     *Event // nil for an attendee's answer
	Title     string
	Organiser string
	Place     string
	Link      string
	People    []string
	Notes     []string // the descriptions of the series and of its exceptions
	Problems  []string // what could not be read, and was left out
}

type reader struct {
	*Group
	Series
}

// Read reads the series. It fails only if that has no start.
func (g *Group) Read() (Series, error) {
	r := reader{Group: g}
	lead := g.lead()
	r.Title, r.Place, r.Link = lead.title(), lead.line("LOCATION"), lead.value("URL")
	r.note(lead.text("DESCRIPTION"))
	if p := lead.props.Get("ORGANIZER"); p != nil {
		r.Organiser = person(*p)
	}
	for _, p := range lead.props["ATTENDEE"] {
		r.People = append(r.People, person(p))
	}
	slices.Sort(r.People)
	if lead.isAnswer() {
		return r.Series, nil
	}
	if err := r.readEvent(*lead); err != nil {
		return r.Series, err
	}
	r.readExceptions()
	return r.Series, nil
}

func (r *reader) readEvent(v vevent) error {
	if r.master == nil {
		first, err := r.slot(v, "RECURRENCE-ID")
		r.Event = &Event{Slot: first, Partial: true}
		return err
	}
	first, err := r.timing(v)
	if err != nil && v.cancelled() { // a cancellation need only name its event
		first, err = r.slot(v, "DTSTAMP")
	}
	if err != nil {
		return err
	}
	e := &Event{Slot: first, Cancelled: v.cancelled(), Sequence: v.sequence()}
	if stamp, err := parseSlot(v.value("DTSTAMP"), ""); err == nil {
		e.Issued = stamp.Start
	}
	r.Event = e
	if rule := v.value("RRULE"); rule != "" {
		if err := e.repeat(rule); err != nil {
			r.problem(fmt.Sprintf("its rule %.60q is not followed (%.80s)", rule, err))
		}
	}
	if len(v.props["RRULE"]) > 1 || len(v.props["EXRULE"]) > 0 {
		r.problem("only its first RRULE is followed")
	}
	e.Added = r.dates(v, "RDATE")
	for _, of := range r.dates(v, "EXDATE") {
		e.Exceptions = append(e.Exceptions, Exception{Of: of, Slot: e.at(of), Cancelled: true})
	}
	return nil
}

func (r *reader) readExceptions() {
	e := r.Event
	var all []Exception
	for _, v := range r.overrides {
		of, err := r.slot(v, "RECURRENCE-ID")
		if err != nil {
			r.problem("an exception is left out: " + err.Error())
			continue
		}
		x := Exception{Of: e.place(of), Cancelled: v.cancelled(), Alone: e.Partial, Sequence: v.sequence()}
		x.Onward = strings.EqualFold(parameter(*v.props.Get("RECURRENCE-ID"), "RANGE"), "THISANDFUTURE")
		if x.Slot, err = r.timing(v); err != nil {
			x.Slot = e.at(x.Of)
		} else if x.Slot.Zone != "" && e.Zone != "" {
			x.Slot.Start, x.Slot.Zone = e.wall(x.Slot), e.Zone
		}
		if title := v.title(); title != r.Title {
			x.Title = title
		}
		r.note(x.Title)
		r.note(v.text("DESCRIPTION"))
		if place := v.line("LOCATION"); place != r.Place {
			r.note(place)
		}
		all = append(all, x)
	}
	e.except(all...) // these win over an EXDATE, which some programs also write for a move
	if len(r.Notes) > 1 {
		first := r.Notes[0]
		rest := slices.DeleteFunc(r.Notes[1:], func(note string) bool { return note == first })
		slices.Sort(rest)
		r.Notes = append(r.Notes[:1], slices.Compact(rest)...)
	}
}

func (r *reader) note(text string) { r.Notes = append(r.Notes, text) }

func (r *reader) problem(text string) {
	const most = 5
	if len(r.Problems) < most && !slices.Contains(r.Problems, text) {
		r.Problems = append(r.Problems, text)
	}
}

func (r *reader) timing(v vevent) (Slot, error) {
	s, err := r.slot(v, "DTSTART")
	if end, err := r.slot(v, "DTEND"); err == nil {
		s.Seconds = int64(s.wall(end) - s.Start)
	} else if length, err := (&ical.Prop{Name: "DURATION", Value: strings.ToUpper(v.value("DURATION"))}).Duration(); err == nil {
		s.Seconds = int64(length.Seconds())
	}
	if v.is("X-MICROSOFT-CDO-ALLDAYEVENT", "TRUE") && s.Start == s.Start.midnight() {
		s.AllDay, s.Zone = true, ""
	}
	if s.Seconds = max(0, s.Seconds); s.AllDay {
		s.Seconds = max(day, s.Seconds)
	}
	return s, err
}

func (r *reader) slot(v vevent, name string) (Slot, error) {
	p := v.props.Get(name)
	if p == nil {
		return Slot{}, errors.New("it has no " + name)
	}
	zone, date := r.zoned(*p)
	return parseSlot(date, cmp.Or(zone, r.zones[v.calendar.value("X-WR-TIMEZONE")]))
}

func (r *reader) zoned(p ical.Prop) (zone, dates string) {
	id, dates := zoneAndDates(p)
	if zone = r.zones[id]; zone == "" && id != "" {
		r.problem(fmt.Sprintf("its time zone %.60q is unknown, so its times are taken as local", id))
	}
	return zone, dates
}

func (r *reader) dates(v vevent, name string) (walls []Wall) {
	for _, p := range v.props[name] {
		zone, dates := r.zoned(p)
		for date := range strings.SplitSeq(dates, ",") {
			if s, err := parseSlot(date, zone); err == nil {
				walls = append(walls, r.Event.place(s))
			} else if date != "" {
				r.problem("an " + name + " is left out: " + err.Error())
			}
		}
	}
	slices.Sort(walls)
	return slices.Compact(walls)
}

func person(p ical.Prop) string {
	name, address := strings.TrimSpace(parameter(p, "CN")), strings.TrimSpace(p.Value)
	if scheme, rest, _ := strings.Cut(address, ":"); strings.EqualFold(scheme, "mailto") {
		address = rest
	}
	if !strings.Contains(address, "@") {
		return name
	}
	if name == "" || name == address {
		return address
	}
	return name + " <" + address + ">"
}
