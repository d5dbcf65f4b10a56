package format

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/calendar"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
)

const exportCalendar = "export the calendar again"

var (
	errNotCalendar      = fault.Failed("is not an iCalendar file", "export the calendar as .ics")
	errNoEvents         = fault.Failed("is a calendar without events", "check that the right calendar was exported")
	errCalendarCutShort = fault.Failed("the calendar is cut short, and an event may be missing", exportCalendar)
)

func looksLikeCalendar(head []byte) bool {
	line, _ := cutLine(bytes.TrimSpace(head))
	return bytes.EqualFold(bytes.TrimSpace(line), []byte("BEGIN:VCALENDAR"))
}

// openCalendar unfolds before it decodes, because a fold can split a character.
func openCalendar(data []byte) (f calendar.File, warning, err error) {
	unfolded := strings.NewReplacer("\n ", "", "\n\t", "").Replace(unixLines(strings.ReplaceAll(string(data), "\r\r\n", "\n")))
	text, warning := decodeText([]byte(unfolded), "")
	f = calendar.Cut(text)
	if len(f.Groups) == 0 && !looksLikeCalendar([]byte(text)) {
		return f, nil, errNotCalendar
	}
	return f, warning, nil
}

func cutCalendar(in *input, emit func(Part) bool) {
	data, err := readAll(in)
	if err != nil {
		emit(failed(in.name, err))
		return
	}
	f, warning, err := openCalendar(data)
	if warning != nil && !emit(skipped(in.name, warning)) {
		return
	}
	o := in.options
	for i, g := range f.Groups {
		where := fmt.Sprintf("%s: event %d", in.name, i+1)
		if !emit(Part{Where: where, Size: g.Size, parse: func() Result { return parseSeries(g, o) }}) {
			return
		}
	}
	switch {
	case err != nil:
		emit(failed(in.name, err))
	case f.CutShort:
		emit(failed(in.name, errCalendarCutShort))
	case len(f.Groups) == 0:
		emit(skipped(in.name, errNoEvents))
	}
}

// readCalendar puts the events of an attachment in words, and keeps those that
// are meant for the reader's calendar. A whole calendar that is passed around is not.
func (m *message) readCalendar(data []byte) (string, error) {
	f, _, err := openCalendar(data)
	o := m.options
	o.Source = o.sourceOr("email")
	var texts []string
	for _, g := range f.Groups {
		r := parseSeries(g, o)
		for _, it := range r.Items {
			texts = append(texts, strings.TrimSpace(it.Title+"\n\n"+it.Text))
			if it.Event != nil && (len(f.Groups) == 1 || g.IsNotice()) {
				it.Event.ByMail = true
				m.events = append(m.events, it)
			}
		}
		err = cmp.Or(err, r.Err)
	}
	if len(texts) > 0 {
		return strings.Join(texts, "\n\n"), nil
	}
	return "", err
}

func parseSeries(g *calendar.Group, o Options) (r Result) {
	s, err := g.Read()
	// Titles are masked first, since they are copied into the event and, shortened, into its text.
	title := secret.Mask(s.Title)
	if err != nil {
		return Result{Unread: digest("calendar", g.Key), Err: fault.Failed(fmt.Sprintf("%.60q has no start: %s", title, err), exportCalendar)}
	}
	for _, problem := range s.Problems {
		r.Warnings = append(r.Warnings, fault.Failed(fmt.Sprintf("%.60q: %s", title, problem), "it was kept, but check its times in your calendar"))
	}
	it := item.Item{
		Identity: digest("calendar", g.Key), Digest: seriesDigest(g.Key, s), ExternalID: g.UID,
		Source: o.sourceOr("calendar"), Title: title, Author: oneLine(s.Organiser), Link: oneLine(s.Link), Text: seriesText(s),
	}
	if e := s.Event; e != nil {
		for i := range e.Exceptions {
			e.Exceptions[i].Title = secret.Mask(e.Exceptions[i].Title)
		}
		it.Time = e.Begins(o.zone())
		it = it.WithEvent(e)
	}
	r.Items = []item.Item{it}
	return r
}

func seriesText(s calendar.Series) string {
	var paragraphs []string
	if s.Place != "" {
		paragraphs = append(paragraphs, "Where: "+s.Place)
	}
	if len(s.People) > 0 {
		paragraphs = append(paragraphs, "With: "+oneLine(strings.Join(s.People, ", ")))
	}
	for _, note := range s.Notes {
		if strings.Contains(note, "</") || strings.Contains(note, "<br") { // Google writes HTML here
			if text, err := htmlText(strings.ReplaceAll(note, "\n", "<br>")); err == nil {
				note = text
			}
		}
		if note = strings.TrimSpace(note); note != "" {
			paragraphs = append(paragraphs, note)
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

// seriesDigest leaves out what changes when the event does not: stamps, sequence numbers, alarms and replies.
func seriesDigest(key string, s calendar.Series) string {
	var e calendar.Event
	if s.Event != nil {
		e = *s.Event
	}
	e.Sequence, e.Issued, e.Exceptions = 0, 0, slices.Clone(e.Exceptions)
	for i := range e.Exceptions {
		e.Exceptions[i].Sequence = 0
	}
	timing, _ := json.Marshal(e) // none of its fields can fail
	return digest("calendar", key, string(timing), s.Title, s.Organiser, s.Place, s.Link, strings.Join(s.People, "\n"), withoutSpace(strings.Join(s.Notes, "")))
}
