package calendar

import (
	"bufio"
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/emersion/go-ical"
)

// A File is the events of an iCalendar text, by UID.
type File struct {
	Groups   []*Group
	CutShort bool // it ends inside a calendar
}

// A Group is the VEVENTs of one series. Groups can be read in parallel.
type Group struct {
	UID  string
	Key  string // the same in every version of the series
	Size int    // of its text

	master    *vevent
	overrides []vevent
	zones     map[string]string // by TZID; empty for an unknown one
}

type vevent struct {
	component
	calendar component
	size     int
}

// Cut sorts unfolded text into series.
func Cut(text string) (f File) {
	var (
		open        []component
		events      []vevent
		observances = map[string][]component{}
		pending     []component
		size        int
		calendar    component
		buffer      = bufio.NewReader(nil)
	)
	closeLast := func() {
		switch c := open[len(open)-1]; c.name {
		case "VEVENT":
			events, size = append(events, vevent{c, calendar, size}), 0
		case "STANDARD", "DAYLIGHT":
			pending = append(pending, c)
		case "VTIMEZONE":
			observances[c.text("TZID")], pending = pending, nil
		}
		open = open[:len(open)-1]
	}
	closeNamed := func(name string) {
		for i, c := range open {
			if c.name == name {
				for len(open) > i {
					closeLast()
				}
				return
			}
		}
	}
	for line := range strings.Lines(text) {
		line, size = strings.TrimSpace(line), size+len(line)
		switch word, name, _ := strings.Cut(line, ":"); {
		case strings.EqualFold(word, "BEGIN"):
			c := component{strings.ToUpper(strings.TrimSpace(name)), ical.Props{}}
			if closeNamed(c.name); len(open) == deepest {
				closeLast()
			}
			if open = append(open, c); c.name == "VCALENDAR" {
				calendar = c
			}
		case strings.EqualFold(word, "END"):
			closeNamed(strings.ToUpper(strings.TrimSpace(name)))
		case len(open) > 0:
			open[len(open)-1].add(line, buffer)
		}
	}
	return File{Groups: group(events, resolveZones(events, observances)), CutShort: len(open) > 0}
}

const (
	deepest   = 8
	mostZones = 1000
)

func resolveZones(events []vevent, observances map[string][]component) map[string]string {
	zones := map[string]string{"": ""}
	resolve := func(id string) {
		if _, known := zones[id]; !known && len(zones) < mostZones {
			zones[id] = zoneNamed(id, observances[id])
		}
	}
	for _, e := range events {
		resolve(e.calendar.value("X-WR-TIMEZONE"))
		for _, name := range []string{"DTSTART", "DTEND", "RECURRENCE-ID", "RDATE", "EXDATE"} {
			for _, p := range e.props[name] {
				id, _ := zoneAndDates(p)
				resolve(id)
			}
		}
	}
	return zones
}

// zoneAndDates mends a TZID that was cut at its own colon for want of quotes, as in "(UTC+01:00) Rome".
func zoneAndDates(p ical.Prop) (id, dates string) {
	id, dates = parameter(p, "TZID"), p.Value
	if i := strings.LastIndexByte(dates, ':'); i >= 0 && (strings.Contains(id, "UTC") || strings.Contains(id, "GMT")) {
		id, dates = id+":"+dates[:i], dates[i+1:]
	}
	return id, dates
}

func group(events []vevent, zones map[string]string) (groups []*Group) {
	byKey, shared := map[string]*Group{}, sharedUIDs(events)
	keyOf := func(e vevent) string { return e.line("UID") + "\n" + e.title() + "\n" + e.value("DTSTART") }
	for _, e := range events {
		uid, override := e.line("UID"), e.isOverride()
		key := uid
		if first, isShared := shared[uid]; isShared && override {
			key = keyOf(first)
		} else if isShared || uid == "" {
			key = keyOf(e)
		}
		if e.isAnswer() {
			key += "\n" + e.calendar.value("METHOD") + "\n" + e.value("ATTENDEE")
		}
		g := byKey[key]
		if g == nil {
			g = &Group{UID: uid, Key: key, zones: zones}
			byKey[key], groups = g, append(groups, g)
		}
		if g.Size += e.size; override {
			g.overrides = append(g.overrides, e)
		} else if g.master == nil || cmp.Or(cmp.Compare(e.sequence(), g.master.sequence()), cmp.Compare(e.value("DTSTAMP"), g.master.value("DTSTAMP"))) >= 0 {
			g.master = &e
		}
	}
	return groups
}

// sharedUIDs returns the first event of each UID that a careless program gave to several.
func sharedUIDs(events []vevent) map[string]vevent {
	first, shared := map[string]vevent{}, map[string]vevent{}
	for _, e := range events {
		uid := e.line("UID")
		switch earlier, seen := first[uid]; {
		case uid == "" || e.isOverride() || e.isAnswer():
		case !seen:
			first[uid] = e
		case e.unlike(earlier):
			shared[uid] = earlier
		}
	}
	return shared
}

// IsNotice reports whether the group was sent to invite to its event or to cancel it.
func (g *Group) IsNotice() bool {
	lead := g.lead()
	return lead.calendar.is("METHOD", "REQUEST") || lead.calendar.is("METHOD", "CANCEL")
}

func (g *Group) lead() *vevent {
	if g.master != nil {
		return g.master
	}
	return &g.overrides[0]
}

func (e vevent) isOverride() bool { return e.value("RECURRENCE-ID") != "" }

// cancelledMark is how Outlook, Google and people say in a title that an event is off.
var cancelledMark = sync.OnceValue(func() *regexp.Regexp {
	const words = `(?:cancell?ed(?: event)?|abgesagt|annulée?|cancelad[oa]|annullat[oa]|geannuleerd|avbokad|inställt|iptal edildi|キャンセル済み|已取消)`
	return regexp.MustCompile(`(?i)^(?:` + words + `\s*(?:[:：!]| [-–—] )|[\[(*]+` + words + `[\])*]+:?)\s*|\s*(?:[\[(]` + words + `[\])]| [-–—] ` + words + `)$`)
})

func (e vevent) title() string { return cancelledMark().ReplaceAllString(e.line("SUMMARY"), "") }

func (e vevent) sequence() int { return number(e.value("SEQUENCE")) }

// unlike tells two events with one UID from two versions of one, which differ in their sequence or their stamp.
func (e vevent) unlike(other vevent) bool {
	renamed, moved := e.title() != other.title(), e.value("DTSTART") != other.value("DTSTART")
	writtenTogether := e.value("DTSTAMP") == other.value("DTSTAMP")
	return e.sequence() == other.sequence() && (renamed && moved || writtenTogether && (renamed || moved)) && !e.calendar.is("METHOD", "CANCEL")
}

func (e vevent) cancelled() bool {
	return e.is("STATUS", "CANCELLED") || e.is("STATUS", "CANCELED") || e.calendar.is("METHOD", "CANCEL") ||
		cancelledMark().MatchString(e.line("SUMMARY"))
}

// isAnswer reports whether an attendee wrote it, who cannot change the event.
func (e vevent) isAnswer() bool {
	return e.calendar.is("METHOD", "REPLY") || e.calendar.is("METHOD", "COUNTER")
}

// longestParameters bounds what stands before a value, which the library reads in quadratic time.
const longestParameters = 2048

// A component is the lines between a BEGIN and its END.
type component struct {
	name  string
	props ical.Props
}

func (c component) value(name string) string {
	if p := c.props.Get(name); p != nil {
		return strings.TrimSpace(p.Value)
	}
	return ""
}

func (c component) is(name, value string) bool { return strings.EqualFold(c.value(name), value) }

// text is more lenient than the library, which stops at a bare comma or an unknown escape.
func (c component) text(name string) string {
	s := c.value(name)
	if !strings.Contains(s, `\`) {
		return s
	}
	return strings.TrimSpace(strings.NewReplacer(`\n`, "\n", `\N`, "\n", `\,`, ",", `\;`, ";", `\:`, ":", `\"`, `"`, `\\`, `\`).Replace(s))
}

func (c component) line(name string) string { return strings.Join(strings.Fields(c.text(name)), " ") }

func parameter(p ical.Prop, name string) string { return strings.Join(p.Params[name], ",") }

// add decodes one line by itself, since the library gives up a whole file for one bad line.
func (c component) add(line string, buffer *bufio.Reader) {
	end, quoted := 0, false
	for ; end < len(line) && (quoted || line[end] != ':'); end++ {
		quoted = quoted != (line[end] == '"')
	}
	if end == len(line) { // a quote runs on over the value, as in TZID="Rome:20270105T140000"
		end = strings.LastIndexByte(line, ':')
		if end > 0 && strings.Count(line[:end], `"`)%2 == 1 {
			line, end = line[:end]+`"`+strings.TrimSuffix(line[end:], `"`), end+1
		}
	}
	if end <= 0 {
		return
	}
	name, _, hasParameters := strings.Cut(line[:end], ";")
	p := ical.Prop{Name: strings.ToUpper(name), Value: line[end+1:]}
	if hasParameters && end <= longestParameters {
		p.Params = decodeParameters(line[len(name):end], buffer)
	}
	c.props.Add(&p)
}

func decodeParameters(s string, buffer *bufio.Reader) ical.Params {
	defer func() { _ = recover() }() // the library panics on text after a closing quote
	buffer.Reset(strings.NewReader("BEGIN:VCALENDAR\nX" + s + ":\nEND:VCALENDAR\n"))
	decoded, err := ical.NewDecoder(buffer).Decode()
	if err != nil {
		return nil
	}
	return decoded.Props.Get("X").Params
}

func number(s string) int {
	n, _ := strconv.Atoi(s) // zero if it is none
	return n
}

// parseSlot reads a DATE, a DATE-TIME or the start of a PERIOD.
func parseSlot(value, zone string) (Slot, error) {
	start, _, _ := strings.Cut(strings.ToUpper(strings.TrimSpace(value)), "/")
	start, utc := strings.CutSuffix(start, "Z")
	if utc {
		zone = "UTC"
	}
	for _, layout := range []string{"20060102T150405", "20060102", "20060102T1504", wallLayout, time.DateOnly} {
		t, err := time.Parse(layout, start)
		switch {
		case err != nil || t.Year() < 2:
		case !strings.Contains(layout, "T"):
			return Slot{Start: min(wallOf(t), lastWall), AllDay: true}, nil
		default:
			return Slot{Start: min(wallOf(t), lastWall), Zone: zone}, nil
		}
	}
	return Slot{}, fmt.Errorf("%.40q is not a date", value)
}

// lastWall, the start of 9999, has a year of four digits in every zone.
const lastWall Wall = 253370764800
