package vibe

import (
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
)

// A Report is the last seven days, and what has been learned from history.
type Report struct {
	rhythm.Week
	Learned  *rhythm.Habits `json:"learned"` // null while history is off
	Warnings []string       `json:"warnings,omitempty"`
}

// Report sums up the last seven days. It records nothing.
func (v *Vibe) Report() (Report, error) {
	t, err := v.load(v.configuration())
	if err != nil {
		return Report{}, err
	}
	sessions, unreadable, err := readLines[rhythm.Session](v.path(recordsFile))
	warnings := slices.Concat(t.status().Warnings, skipped(v.path(recordsFile), unreadable))
	report := Report{Week: rhythm.WeekOf(append(sessions, t.Session), t.now), Warnings: warnings}
	if past, _ := v.past(t.config.values); past != nil {
		if t.Session.Open() && !t.running() { // over, though nothing has closed it yet
			past.Add(t.Session, t.config.values)
		}
		report.Learned = new(past.Habits(t.Session, t.now, t.config.values))
	}
	return report, err
}
