// Package vibe has the rhythm's operations, settings and files. It needs no Mind.
package vibe

import (
	"time"

	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
)

// Options say whose rhythm to open.
type Options struct {
	Dir     string           // default ~/.vibe-harness
	Project string           // .vibe-harness.json is looked for here and above
	Now     func() time.Time // default the real clock
	NoWait  bool             // give up on a held lock after a few milliseconds
}

// A Vibe is one person's rhythm. It holds nothing open, and needs no closing.
type Vibe struct{ Options }

// A Nudge is a suggestion to the person.
type Nudge = rhythm.Nudge

// Status is the working state at one moment.
type Status struct {
	Mode          rhythm.Mode `json:"mode"`
	Intent        string      `json:"intent,omitempty"`
	ActiveMinutes int         `json:"active_minutes"`
	AwayMinutes   int         `json:"away_minutes"`
	BreakNote     string      `json:"break_note,omitempty"`
}

// Open touches no file.
func Open(options Options) (*Vibe, error) { return &Vibe{options}, nil }

func unbuilt() error { return fault.Failed("the rhythm is not built yet", "") }

// Prompted records a person's prompt as activity.
func (v *Vibe) Prompted() (Status, error) { return Status{}, unbuilt() }

// Peek records nothing and creates nothing.
func (v *Vibe) Peek() (Status, error) { return Status{}, unbuilt() }

// PushedNudge returns a due nudge, only if nudges.push is on.
func (v *Vibe) PushedNudge() (*Nudge, error) { return nil, unbuilt() }
