package source

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

// A calendarReader's methods take it by value, so that a password lasts for one read.
type calendarReader struct{ fetcher }

// A calendarState is all that a calendar has, if it has changed.
type calendarState struct {
	changed   bool
	texts     []calendarText
	calendars int // on a CalDAV server
	moved     string
	cursor    fetchCursor
}

type calendarText struct {
	place string
	data  []byte
}

func settleCalendar(s Spec) (Spec, error) { return settleFetched(s) }

func openCalendar(s Spec, around Surroundings) Reader { return calendarReader{newFetcher(s, around)} }

func (r calendarReader) Read(ctx context.Context, cursor json.RawMessage, yield func(Step) bool) error {
	state, err := r.look(ctx, r.resume(cursor))
	if err != nil {
		return err
	}
	if r.parts(state, func(part format.Part) bool { return yield(Step{Part: &part}) }) {
		yield(Step{Cursor: state.cursor.encoded(), Whole: state.changed, Moved: state.moved})
	}
	return nil
}

func (r calendarReader) Test(ctx context.Context) (string, error) {
	state, err := r.look(ctx, r.resume(nil))
	if err != nil {
		return "", err
	}
	events := 0
	r.parts(state, func(part format.Part) bool {
		result := part.Parse()
		if events += len(result.Items); result.Err != nil {
			err = result.Err
		}
		return true
	})
	switch {
	case events == 0 && err != nil:
		return "", err
	case state.calendars > 0:
		return "CalDAV, " + display.Count(state.calendars, "calendar") + " with " + display.Count(events, "event"), nil
	}
	return "a calendar with " + display.Count(events, "event"), nil
}

func (r calendarReader) parts(state calendarState, yield func(format.Part) bool) bool {
	for _, text := range state.texts {
		for part := range format.Bytes(text.place, text.data, r.formatOptions(r.around)) {
			if !yield(part) {
				return false
			}
		}
	}
	return true
}

// look keeps to the way that worked last time. At first it tries the likelier one, and then the other.
func (r *calendarReader) look(ctx context.Context, c fetchCursor) (calendarState, error) {
	first, second := r.lookAtICS, r.lookAtDAV
	switch {
	case c.DAV.Address != "":
		return r.lookAtDAV(ctx, c)
	case c.Sum != "" || !isAddress(r.Location):
		return r.lookAtICS(ctx, c)
	case r.logsIn() && !strings.Contains(r.Location, ".ics"):
		first, second = second, first
	}
	state, err := first(ctx, c)
	if isWrongProtocol(err) {
		if other, otherErr := second(ctx, c); !isWrongProtocol(otherErr) {
			return other, otherErr
		}
	}
	return state, err
}

func (r *calendarReader) lookAtICS(ctx context.Context, c fetchCursor) (calendarState, error) {
	got, err := r.get(ctx, c, "text/calendar")
	if err != nil {
		return calendarState{}, err
	}
	state := calendarState{changed: c.advance(got), moved: got.moved}
	if state.cursor = c; !state.changed {
		return state, nil
	}
	if _, isPage := format.AdvertisedFeed(got.body); isPage {
		return state, wrongProtocol{fault.Failed(Shown(r.Location)+" is a web page, not a calendar", "use the calendar's iCal or CalDAV address")}
	}
	if !format.IsCalendar(got.body) {
		return state, wrongProtocol{fault.Failed(Shown(r.Location)+" is not a calendar", "use an .ics file, or the calendar's iCal or CalDAV address")}
	}
	// Such a text must not move the cursor, or the next read would find nothing wrong.
	if !format.EndsCalendar(got.body) {
		return state, fault.Failed(Shown(r.Location)+" is cut short", "it will be tried again later")
	}
	state.texts = []calendarText{{c.Place, got.body}}
	return state, nil
}
