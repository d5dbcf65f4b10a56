package vibe

import (
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
)

// A Report is the last seven days.
type Report struct {
	rhythm.Week
	Warnings []string `json:"warnings,omitempty"`
}

// Report sums up the last seven days. It records nothing.
func (v *Vibe) Report() (Report, error) {
	t, err := v.load(v.configuration())
	if err != nil {
		return Report{}, err
	}
	sessions, unreadable, err := readLines[rhythm.Session](v.path(recordsFile))
	warnings := slices.Concat(t.status().Warnings, skipped(v.path(recordsFile), unreadable))
	return Report{rhythm.WeekOf(append(sessions, t.Session), t.now), warnings}, err
}
