package vibe

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
)

const pastFile = "history-summary.json"

func (v *Vibe) pastFacts() []rhythm.Fact {
	return rhythm.PastFacts(sync.OnceValues(func() (*rhythm.Past, rhythm.Settings) {
		settings := v.configuration().values
		past, _ := v.past(settings)
		return past, settings
	}))
}

// past returns nil unless history is on. A summary that is missing, damaged or
// made with other settings is made again from the sessions' records.
func (v *Vibe) past(settings rhythm.Settings) (past *rhythm.Past, remade bool) {
	if !settings.On(rhythm.HistoryEnabled) {
		return nil, false
	}
	past = &rhythm.Past{}
	if data, err := readFile(v.path(pastFile), largestState); err == nil && json.Unmarshal(data, past) == nil && past.Fits(settings) {
		return past, false
	}
	sessions, _, err := readLines[rhythm.Session](v.path(recordsFile))
	if err != nil {
		return nil, false // the report says why
	}
	*past = rhythm.PastOf(sessions, settings)
	return past, true
}

// keepPast stores a summary that had to be made again, so that the next check is quick.
func (t *turn) keepPast() error {
	if past, remade := t.vibe.past(t.config.values); remade {
		return replace(t.vibe.path(pastFile), past)
	}
	return nil
}

// learn adds the session that has ended to the summary. With history off there is none to go stale.
func (t *turn) learn() error {
	past, _ := t.vibe.past(t.config.values)
	if past == nil {
		return t.vibe.discard(pastFile)
	}
	past.Add(t.Session, t.config.values)
	return replace(t.vibe.path(pastFile), past)
}

// A Timeline is the present state, and when the last days' work was done.
type Timeline struct {
	Status
	Days []TimelineDay // oldest first
}

// A TimelineDay runs from one midnight to the next.
type TimelineDay struct {
	Start, End time.Time
	Active     time.Duration
	Spans      []Span
	Nudges     []rhythm.Given
}

// A Span is unbroken work in one mode.
type Span struct {
	Mode       rhythm.Mode
	Start, End time.Time
}

// Timeline lays out the days that end with today. It records nothing.
func (v *Vibe) Timeline(days int) (Timeline, error) {
	t, err := v.load(v.configuration())
	if err != nil {
		return Timeline{}, err
	}
	records, unreadable, err := readLines[rhythm.Session](v.path(recordsFile))
	line := Timeline{Status: t.status()}
	line.Warnings = slices.Concat(line.Warnings, skipped(v.path(recordsFile), unreadable))
	noon := when.Midnight(t.now).Add(12 * time.Hour)
	for back := days - 1; back >= 0; back-- {
		line.Days = append(line.Days, TimelineDay{Start: when.Midnight(noon.AddDate(0, 0, -back)), End: when.Midnight(noon.AddDate(0, 0, 1-back))})
	}
	latest := map[string]rhythm.Session{}
	for _, s := range append(records, t.Session) {
		latest[s.ID] = s
	}
	for _, s := range slices.SortedFunc(maps.Values(latest), func(a, b rhythm.Session) int { return a.Started.Compare(b.Started) }) {
		spans := spansOf(s)
		for i := range line.Days {
			line.Days[i].take(spans, s.Nudges)
		}
	}
	return line, err
}

// take keeps what falls within the day.
func (d *TimelineDay) take(spans []Span, nudges []rhythm.Given) {
	zone := d.Start.Location()
	for _, s := range spans {
		if s.Start.Before(d.Start) {
			s.Start = d.Start
		}
		if s.End.After(d.End) {
			s.End = d.End
		}
		if s.End.After(s.Start) {
			d.Spans, d.Active = append(d.Spans, Span{s.Mode, s.Start.In(zone), s.End.In(zone)}), d.Active+s.End.Sub(s.Start)
		}
	}
	for _, n := range nudges {
		if n.At = n.At.In(zone); !n.At.Before(d.Start) && n.At.Before(d.End) {
			d.Nudges = append(d.Nudges, n)
		}
	}
}

// spansOf cuts a session at its changes of mode, and leaves out its gaps.
func spansOf(s rhythm.Session) (spans []Span) {
	var mode rhythm.Mode
	for mode = range s.InMode { // with no transition there is at most one
		break
	}
	cuts := []time.Time{s.Started, s.Last}
	for _, gap := range s.Gaps {
		cuts = append(cuts, gap.Start, gap.End)
	}
	changes := s.Transitions
	for _, change := range changes {
		mode, cuts = changes[0].From, append(cuts, change.At)
	}
	slices.SortFunc(cuts, time.Time.Compare)
	for i, end := range cuts[1:] {
		start := cuts[i]
		for ; len(changes) > 0 && !changes[0].At.After(start); changes = changes[1:] {
			mode = changes[0].To
		}
		away := slices.ContainsFunc(s.Gaps, func(g rhythm.Gap) bool { return !start.Before(g.Start) && start.Before(g.End) })
		if end.After(start) && !away && mode != "" {
			spans = append(spans, Span{mode, start, end})
		}
	}
	return spans
}
