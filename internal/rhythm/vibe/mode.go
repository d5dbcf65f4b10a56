package vibe

import (
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
)

const longestNote = 500

// A ModeChange is the answer to a request for a mode.
type ModeChange struct {
	Status
	rhythm.Switch
	Guidance []string `json:"guidance"` // for the mode now in force
}

// SetMode asks for a mode, with the aim of the work if there is one. With no
// name it keeps the mode, and any switch that awaits confirmation.
func (v *Vibe) SetMode(name, intent string) (ModeChange, error) {
	intent, err := note("intent", intent)
	var mode rhythm.Mode
	if err == nil && name != "" {
		mode, err = rhythm.ParseMode(name)
	}
	if err != nil {
		return ModeChange{}, err
	}
	return act(v, func(t *turn) (ModeChange, error) {
		answer := rhythm.Switch{From: t.Mode, Friction: rhythm.None}
		if mode != "" {
			answer = t.Request(mode, intent, t.now, t.config.values)
		} else if intent != "" {
			t.Intent = intent
		}
		var err error
		if answer.Switched {
			err = appendLine(v.path(historyFile), HistoryLine{stamp(t.now), t.Session.ID, string(answer.From), string(mode), string(answer.Friction)})
		}
		return ModeChange{t.tell(), answer, t.Mode.Profile().Guidance}, err
	})
}

func note(what, text string) (string, error) {
	if utf8.RuneCountInString(text) > longestNote {
		return "", fault.Invalid(fmt.Sprintf("the %s is longer than %d characters", what, longestNote), "shorten it to a sentence or two")
	}
	if text == "" {
		return "", nil
	}
	return secret.Mask(display.Line(text)), nil
}

// A HistoryLine is a line of mode-history.jsonl. Vibe Harness also wrote lines
// that come from "session-start", which is no mode.
type HistoryLine struct {
	Timestamp string `json:"timestamp"`
	SessionID string `json:"session_id"`
	From      string `json:"from_mode"`
	To        string `json:"to_mode"`
	Friction  string `json:"friction"`
}

// History is the latest changes of mode, oldest first, and this session's time in each mode.
type History struct {
	Status
	Transitions []HistoryLine           `json:"transitions"`
	Earlier     int                     `json:"earlier"` // how many are left out
	TimeInMode  map[rhythm.Mode]float64 `json:"time_in_mode"`
}

// History returns up to limit changes of mode.
func (v *Vibe) History(limit int) (History, error) {
	if limit < 1 {
		return History{}, fault.Invalid("the limit is less than 1", "give the number of changes to show")
	}
	h, err := lookBack(v, func(t *turn) (History, error) {
		h := History{Status: t.status(), TimeInMode: map[rhythm.Mode]float64{}}
		if t.running() {
			h.TimeInMode = t.timeInMode()
		}
		return h, nil
	})
	if err != nil {
		return h, err
	}
	lines, unreadable, err := readLines[HistoryLine](v.path(historyFile))
	lines = slices.DeleteFunc(lines, func(l HistoryLine) bool { return l.To == "" || l.From == "session-start" })
	h.Earlier = max(len(lines)-limit, 0)
	h.Transitions = append([]HistoryLine{}, lines[h.Earlier:]...)
	h.Warnings = append(h.Warnings, skipped(v.path(historyFile), unreadable)...)
	return h, err
}

// A Break is the end of a session.
type Break struct {
	Ended         bool     `json:"ended"` // false if no session was running
	ActiveMinutes int      `json:"active_minutes"`
	Note          string   `json:"note,omitempty"`
	Warnings      []string `json:"warnings,omitempty"`
}

// Break ends the session. The note is shown on return.
func (v *Vibe) Break(text string) (Break, error) {
	text, err := note("note", text)
	if err != nil {
		return Break{}, err
	}
	return lookBack(v, func(t *turn) (Break, error) {
		b := Break{Ended: t.running(), ActiveMinutes: t.status().ActiveMinutes}
		err := t.end()
		if text != "" {
			t.BreakNote = text
		}
		b.Note, b.Warnings = t.BreakNote, t.status().Warnings
		return b, err
	})
}

// Snooze holds nudges back for a time. Nil means the usual time, and zero ends a snooze.
func (v *Vibe) Snooze(length *time.Duration) (Status, error) {
	if length != nil && (*length < 0 || *length > 24*time.Hour) {
		return Status{}, fault.Invalid("a snooze lasts from 0 minutes to 24 hours", "give a length such as 45 or 2h")
	}
	return act(v, func(t *turn) (Status, error) {
		t.SnoozedUntil = t.now.Add(t.config.values.Duration(rhythm.SnoozeMinutes))
		if length != nil {
			t.SnoozedUntil = t.now.Add(*length)
		}
		return t.tell(), nil
	})
}
