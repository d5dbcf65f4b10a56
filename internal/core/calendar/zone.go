package calendar

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for systems without a zone database
)

var locations sync.Map // by the name in a Slot

func isRule(zone string) bool { return strings.HasPrefix(zone, "<") }

// location returns nil for a zone that is empty or unknown.
func location(zone string) *time.Location {
	if zone == "" || zone == "Local" {
		return nil
	}
	cached, _ := locations.Load(zone)
	if loc, ok := cached.(*time.Location); ok {
		return loc
	}
	load := time.LoadLocation
	if isRule(zone) {
		load = loadRule
	}
	loc, err := load(zone)
	if err != nil {
		return nil
	}
	locations.Store(zone, loc)
	return loc
}

// loadRule wraps a POSIX rule in a zone file with no transitions, the only form in which Go takes one.
func loadRule(rule string) (*time.Location, error) {
	block := "TZif2" + strings.Repeat("\x00", 31) + "\x00\x00\x00\x01\x00\x00\x00\x01" + strings.Repeat("\x00", 7)
	return time.LoadLocationFromTZData(rule, []byte(block+block+"\n"+rule+"\n"))
}

// zoneNamed resolves a TZID, given the file's definition of it. It is empty if nothing can.
func zoneNamed(id string, observances []component) string {
	if id = strings.TrimSpace(id); len(id) > 200 {
		return ""
	}
	if name := windowsZone(id); name != "" {
		return name
	}
	for rest, more := id, true; more; _, rest, more = strings.Cut(rest, "/") { // as in /mozilla.org/20050126_1/Europe/Berlin
		if !isRule(rest) && location(rest) != nil {
			return rest
		}
	}
	return cmp.Or(ruleOf(observances), zoneOfLabel(id))
}

// zoneOfLabel reads a label such as "(UTC+10:00) Canberra, Melbourne, Sydney": as a
// place that it names and whose winter time has that offset, or else as the offset.
func zoneOfLabel(label string) string {
	stated, places, _ := strings.Cut(strings.TrimPrefix(label, "("), ")")
	offset, ok := parseOffset(strings.TrimPrefix(strings.TrimPrefix(stated, "UTC"), "GMT"))
	if !ok && stated != "UTC" && stated != "GMT" {
		return ""
	}
	for place := range strings.SplitSeq(places, ",") {
		place = strings.TrimSpace(place)
		region, _, _ := strings.Cut(place, " Time")
		names := []string{windowsZone(region)}
		for _, area := range []string{"Europe/", "America/", "Asia/", "Australia/", "Africa/", "Pacific/", "Atlantic/"} {
			names = append(names, area+strings.ReplaceAll(place, " ", "_"))
		}
		for _, name := range names {
			if loc := location(name); loc != nil {
				_, january := time.Date(2020, 1, 1, 0, 0, 0, 0, loc).Zone()
				_, july := time.Date(2020, 7, 1, 0, 0, 0, 0, loc).Zone()
				if min(january, july) == offset {
					return name
				}
			}
		}
	}
	return posixOffset(offset)
}

func parseOffset(s string) (seconds int, ok bool) {
	for _, layout := range []string{"-0700", "-07:00", "-07.00", "-070000", "-07"} {
		if t, err := time.Parse(layout, strings.TrimSpace(s)); err == nil {
			_, seconds = t.Zone()
			return seconds - seconds%60, max(seconds, -seconds) < day
		}
	}
	return 0, false
}

func posixOffset(seconds int) string {
	t := time.Unix(0, 0)
	return t.In(time.FixedZone("", seconds)).Format("<-0700>") + t.In(time.FixedZone("", -seconds)).Format("-07:00")
}

// ruleOf writes the latest observances of a VTIMEZONE as a POSIX rule.
func ruleOf(observances []component) string {
	latest := map[string]component{}
	for _, o := range observances {
		if o.value("DTSTART") >= latest[o.name].value("DTSTART") {
			latest[o.name] = o
		}
	}
	winter, summer := latest["STANDARD"], latest["DAYLIGHT"]
	standard, hasStandard := parseOffset(winter.value("TZOFFSETTO"))
	daylight, hasDaylight := parseOffset(summer.value("TZOFFSETTO"))
	yearly := summer.value("RRULE") != "" && !strings.Contains(summer.value("RRULE"), "UNTIL=")
	sameYear := max(summer.year()-winter.year(), winter.year()-summer.year()) <= 1
	switch {
	case hasStandard && hasDaylight && standard != daylight && (yearly || sameYear):
		return posixOffset(standard) + posixOffset(daylight) + summer.onset() + winter.onset()
	case hasDaylight && summer.year() > winter.year():
		return posixOffset(daylight)
	case hasStandard:
		return posixOffset(standard)
	}
	return ""
}

func (c component) year() int {
	start := c.value("DTSTART")
	return number(start[:min(4, len(start))])
}

// onset says on which weekday of which month an observance begins.
func (c component) onset() string {
	first, _ := parseSlot(c.value("DTSTART"), "") // unreadable, it is a midnight
	days := []Wall{first.Start}
	// Seven years of a rule tell the fourth Sunday from the last.
	sample := Event{Slot: first.at(Wall(time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC).Unix()))}
	if strings.Contains(c.value("RRULE"), "BYMONTH=") && sample.repeat(c.value("RRULE")) == nil {
		if given := sample.starts(sample.Start+1, sample.Start+7*366*day); len(given) > 0 {
			days = given
		}
	}
	week := 5
	for _, w := range days {
		if t := w.utc(); t.AddDate(0, 0, 7).Month() == t.Month() {
			week = (t.Day() + 6) / 7
		}
	}
	t := days[0].utc()
	return fmt.Sprintf(",M%d.%d.%d/%s", t.Month(), week, t.Weekday(), first.Start.utc().Format(time.TimeOnly))
}
