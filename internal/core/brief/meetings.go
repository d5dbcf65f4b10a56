package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

const mostMeetings = 4 // in words; JSON has them all

// A Meeting is an occurrence of an event today.
type Meeting struct {
	Title      string    `json:"title"`
	Start      time.Time `json:"start"`
	End        time.Time `json:"end"`
	AllDay     bool      `json:"all_day"`
	Item       int64     `json:"item"`
	ExternalID string    `json:"external_id"`
	Questions  []Point   `json:"questions"` // the open ones that touch it
}

func meetingsToday(s mind.State, events []item.Item) []Meeting {
	meetings, today := []Meeting{}, when.Midnight(s.Now)
	var open []watch.Query
	for _, e := range s.Shared {
		if e.Kind == mind.Question && e.Status == mind.Open && !e.SnoozedUntil.After(s.Now) {
			open = append(open, watch.Query{Key: e.Key, Text: e.Value, Cues: e.Cues})
		}
	}
	for _, it := range events {
		for _, o := range it.Event.Between(today, today.AddDate(0, 0, 1)) {
			m := Meeting{cmp.Or(o.Title, it.Title), o.Start, o.End, o.AllDay, it.ID, it.ExternalID, []Point{}}
			// The opening paragraph is only dates.
			_, about, _ := strings.Cut(it.Text, "\n\n")
			for _, key := range touching(open, item.Item{Title: m.Title, Author: it.Author, Text: about}) {
				m.Questions = append(m.Questions, pointFor(s, key, "answer"))
			}
			meetings = append(meetings, m)
		}
	}
	slices.SortStableFunc(meetings, func(a, b Meeting) int { return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Title, b.Title)) })
	// Two calendars may give one meeting different UIDs.
	return slices.CompactFunc(meetings, func(a, b Meeting) bool { return a.Title == b.Title && a.Start.Equal(b.Start) })
}

// touching returns the keys of the questions that the watch relates to a meeting, or that
// share a name or two words with its title: a title is too short to say more.
func touching(questions []watch.Query, meeting item.Item) (keys []string) {
	if len(questions) == 0 {
		return nil
	}
	reading, title := watch.Read(meeting), english.Terms(meeting.Title)
	for _, q := range questions {
		shared, named := map[string]bool{}, false
		for i, t := range english.Tokens(q.Text) {
			if first, _ := utf8.DecodeRuneInString(q.Text[t.Start:]); !t.Stop && slices.Contains(title, t.Term) {
				shared[t.Term], named = true, named || i > 0 && unicode.IsUpper(first)
			}
		}
		if named || len(shared) >= 2 || len(watch.NewIndex([]watch.Query{q}).Match(reading)) > 0 {
			keys = append(keys, q.Key)
		}
	}
	return keys
}

func (m Meeting) label(now time.Time) string {
	title := display.Short(cmp.Or(m.Title, "untitled"), 50)
	switch {
	case m.AllDay:
		return title + " (all day)"
	case m.Start.Before(when.Midnight(now)):
		return title + " (since " + when.Day(m.Start, now) + ")"
	}
	return m.Start.Format("15:04 ") + title
}

// agenda lists the day's meetings, and returns the keys of the questions that it names.
// When not all fit, those still to come go first, and among them those with questions.
func (b Brief) agenda() (blocks []Block, asked []string) {
	if len(b.Meetings) == 0 {
		return nil, nil
	}
	rank := func(m Meeting) (n int) {
		if m.End.Before(b.Date) {
			n = 2
		}
		return n + 1 - min(1, len(m.Questions))
	}
	shown := slices.Clone(b.Meetings)
	slices.SortStableFunc(shown, func(x, y Meeting) int { return rank(x) - rank(y) })
	shown = shown[:min(len(shown), mostMeetings)]
	slices.SortStableFunc(shown, func(x, y Meeting) int { return x.Start.Compare(y.Start) })
	var labels []string
	for _, m := range shown {
		labels = append(labels, m.label(b.Date))
		for _, q := range m.Questions {
			if len(asked) < mostQuestions && !slices.Contains(asked, q.Key) {
				asked = append(asked, q.Key)
				label := m.Start.Format("Open for 15:04:")
				if m.AllDay || m.Start.Before(when.Midnight(b.Date)) {
					label = "Open today:"
				}
				blocks = append(blocks, q.oneLiner(label, ""))
			}
		}
	}
	if more := len(b.Meetings) - len(shown); more > 0 {
		labels = append(labels, fmt.Sprintf("and %d more", more))
	}
	return append([]Block{{Label: "Today:", Lead: strings.Join(labels, "; ")}}, blocks...), asked
}
