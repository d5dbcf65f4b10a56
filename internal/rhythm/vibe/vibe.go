// Package vibe has the rhythm's operations, settings and files. It needs no Mind.
package vibe

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
)

// Options say whose rhythm to open.
type Options struct {
	Dir     string           // default ~/.vibe-harness
	Project string           // .vibe-harness.json is looked for here and above; if empty, nowhere
	Now     func() time.Time // default the real clock
	NoWait  bool             // give up on a held lock after a few milliseconds
}

// A Vibe is one person's rhythm. It holds nothing open, needs no closing, and
// can be used from many goroutines and processes at once.
type Vibe struct{ options Options }

// Open touches no file.
func Open(options Options) (*Vibe, error) {
	if options.Dir == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, fault.Failed("there is no home folder to keep the rhythm in", "set HOME")
		}
		options.Dir = filepath.Join(home, ".vibe-harness")
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	return &Vibe{options}, nil
}

// Now returns the time by the rhythm's clock.
func (v *Vibe) Now() time.Time { return v.options.Now() }

func (v *Vibe) path(name string) string { return filepath.Join(v.options.Dir, name) }

// facts lists all that rules can name. A new source of facts adds its rows here.
func (v *Vibe) facts() []rhythm.Fact {
	return slices.Concat(rhythm.SessionFacts(), v.bodyFacts(), v.dialogueFacts(), v.pastFacts())
}

// Status is the working state at one moment.
type Status struct {
	Mode          rhythm.Mode `json:"mode"`
	Intent        string      `json:"intent,omitempty"`
	Pending       rhythm.Mode `json:"pending_mode,omitempty"`
	ActiveMinutes int         `json:"active_minutes"`
	AwayMinutes   int         `json:"away_minutes"`
	ModeMinutes   int         `json:"mode_minutes"`
	Interactions  int         `json:"interactions"`
	SnoozedUntil  time.Time   `json:"snoozed_until,omitzero"`
	BreakNote     string      `json:"break_note,omitempty"` // only on return from the break
	Warnings      []string    `json:"warnings,omitempty"`
}

func (t *turn) status() Status {
	s := Status{Mode: t.Mode, Intent: t.Intent, Pending: t.Pending, Warnings: t.config.problems}
	if t.Notice != "" {
		s.Warnings = append([]string{t.Notice}, s.Warnings...)
	}
	if t.SnoozedUntil.After(t.now) {
		s.SnoozedUntil = t.SnoozedUntil.In(t.now.Location())
	}
	if !t.running() {
		s.Mode, s.Intent, s.Pending = rhythm.Off, "", ""
		return s
	}
	away := t.Session.Away()
	if gap := t.now.Sub(t.Session.Last); gap >= t.config.values.Duration(rhythm.IdleMinutes) {
		away += gap
	}
	s.ActiveMinutes, s.AwayMinutes = minutes(t.Session.Active()), minutes(away)
	s.ModeMinutes, s.Interactions = minutes(t.Session.Stint.Active), t.Session.Interactions
	return s
}

// tell is status for a reader who is sure to see it, so what is said once is said now.
func (t *turn) tell() Status {
	s := t.status()
	s.BreakNote, t.BreakNote, t.Notice = t.BreakNote, "", ""
	return s
}

func minutes(d time.Duration) int { return int(d / time.Minute) }

// Peek records nothing, creates nothing and takes no lock.
func (v *Vibe) Peek() (Status, error) {
	t, err := v.load(v.configuration())
	if err != nil {
		return Status{}, err
	}
	return t.status(), nil
}
