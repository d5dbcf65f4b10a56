package vibe

import (
	"math"
	"path/filepath"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// exportSchema is the version of Vibe Harness's format that exports follow.
const exportSchema = "0.4.0"

type sessionFile struct {
	SchemaVersion    string                  `json:"schema_version"`
	SessionID        string                  `json:"session_id"`
	StartedAt        string                  `json:"started_at"`
	ExportedAt       string                  `json:"exported_at"`
	Duration         float64                 `json:"duration_minutes"`
	ActiveDuration   float64                 `json:"active_duration_minutes"`
	CurrentMode      rhythm.Mode             `json:"current_mode"`
	InteractionCount int                     `json:"interaction_count"`
	NudgesSurfaced   int                     `json:"nudges_surfaced"`
	Transitions      []exportedTransition    `json:"transitions"`
	IdleGaps         []exportedGap           `json:"idle_gaps"`
	TimeInMode       map[rhythm.Mode]float64 `json:"time_in_mode"`
	GovernanceTrace  []exportedTrace         `json:"governance_trace"`
}

type exportedTransition struct {
	From      rhythm.Mode     `json:"from"`
	To        rhythm.Mode     `json:"to"`
	Timestamp string          `json:"timestamp"`
	Friction  rhythm.Friction `json:"friction"`
	Confirmed bool            `json:"confirmed"`
}

type exportedGap struct {
	Start    string  `json:"start"`
	End      string  `json:"end"`
	Duration float64 `json:"duration_minutes"`
}

type exportedTrace struct {
	SessionID   string `json:"session_id,omitempty"` // read, and not written
	Timestamp   string `json:"timestamp"`
	Evaluations []struct {
		Rule       string  `json:"rule"`
		Fired      bool    `json:"fired"`
		Defeated   bool    `json:"defeated"`
		DefeatedBy *string `json:"defeated_by"`
		Message    *string `json:"message"`
	} `json:"evaluations"`
}

// Exported says where a session was written.
type Exported struct {
	Path          string   `json:"path"`
	SessionID     string   `json:"session_id"`
	ActiveMinutes int      `json:"active_minutes"`
	Warnings      []string `json:"warnings,omitempty"`
}

// Export writes the latest session to the sessions folder, in place of any
// earlier export of it. Someone who has had no session begins one.
func (v *Vibe) Export() (Exported, error) {
	return lookBack(v, func(t *turn) (Exported, error) {
		if t.Session.ID == "" {
			if err := t.touch(t.now); err != nil {
				return Exported{}, err
			}
		}
		path, err := t.export()
		return Exported{path, t.Session.ID, minutes(t.Session.Active()), t.status().Warnings}, err
	})
}

func (t *turn) export() (path string, err error) {
	s := t.Session
	file := sessionFile{
		SchemaVersion: exportSchema, SessionID: s.ID, StartedAt: stamp(s.Started), ExportedAt: stamp(t.now),
		Duration: tenths(s.Active() + s.Away()), ActiveDuration: tenths(s.Active()),
		CurrentMode: t.Mode, InteractionCount: s.Interactions, NudgesSurfaced: len(s.Nudges), TimeInMode: t.timeInMode(),
		Transitions: []exportedTransition{}, IdleGaps: []exportedGap{}, GovernanceTrace: []exportedTrace{},
	}
	for _, change := range s.Transitions {
		file.Transitions = append(file.Transitions, exportedTransition{change.From, change.To, stamp(change.At), change.Friction, true})
	}
	for _, gap := range s.Gaps {
		file.IdleGaps = append(file.IdleGaps, exportedGap{stamp(gap.Start), stamp(gap.End), tenths(gap.End.Sub(gap.Start))})
	}
	traces, _, err := readLines[exportedTrace](t.vibe.path(traceFile))
	if err != nil {
		return "", err
	}
	for _, trace := range traces {
		if trace.SessionID == s.ID {
			trace.SessionID = ""
			file.GovernanceTrace = append(file.GovernanceTrace, trace)
		}
	}
	folder := t.vibe.path(exportsFolder)
	if err := private.Folder(folder); err != nil {
		return "", err
	}
	path = filepath.Join(folder, s.Started.Format("2006-01-02_1504_")+s.ID+".json")
	return path, writeJSON(path, file)
}

func (t *turn) timeInMode() map[rhythm.Mode]float64 {
	spent := map[rhythm.Mode]float64{t.Mode: 0}
	for mode, d := range t.Session.InMode {
		spent[mode] = tenths(d)
	}
	return spent
}

func tenths(d time.Duration) float64 { return math.Round(d.Minutes()*10) / 10 }
