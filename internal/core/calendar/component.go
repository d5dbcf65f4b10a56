package calendar

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/emersion/go-ical"
)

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
