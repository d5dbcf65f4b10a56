package app

import (
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// An Entry is an entry as it is shown.
type Entry struct {
	Key      string      `json:"key"`
	Kind     mind.Kind   `json:"kind"`
	Status   mind.Status `json:"status"`
	Revision int         `json:"revision"`
	Origin   mind.Origin `json:"origin"`
	mind.Content
	// These two shadow Content's, so that one is never null and the other is
	// absent from the kinds that have none.
	Alternatives []string `json:"alternatives"`
	Confidence   *float64 `json:"confidence,omitempty"`

	Overconfident bool           `json:"held"`
	Assumed       bool           `json:"unexamined,omitempty"`
	Repair        string         `json:"needs_repair,omitempty"`
	Answer        string         `json:"answer,omitempty"`
	Outcome       *bool          `json:"outcome,omitempty"`
	Intensity     *float64       `json:"intensity,omitempty"`
	Tripwires     []string       `json:"tripwires,omitempty"`
	Created       time.Time      `json:"created"`
	Confirmed     time.Time      `json:"confirmed"`
	Due           time.Time      `json:"due,omitzero"`
	Snoozed       time.Time      `json:"snoozed_until,omitzero"`
	Alert         mind.AlertKind `json:"alert,omitempty"`
}

func view(e mind.Entry, now time.Time) Entry {
	v := Entry{
		Key: e.Key, Kind: e.Kind, Status: e.Status, Revision: e.Revision, Origin: e.Origin, Content: e.Clone(),
		Alternatives: append([]string{}, e.Alternatives...), Overconfident: e.Overconfident(), Answer: e.Answer,
		Created: e.Born.At, Confirmed: e.ReviewedAt, Repair: e.Repair, Assumed: e.Assumed(),
	}
	if e.Outcome != nil {
		v.Outcome = new(*e.Outcome)
	}
	if e.Kind.Confident() {
		v.Confidence = new(e.Confidence)
	}
	if e.Kind == mind.Interest {
		v.Intensity = new(e.IntensityAt(now))
	}
	if e.SnoozedUntil.After(now) {
		v.Snoozed = e.SnoozedUntil
	}
	for _, rule := range e.Tripwires() {
		v.Tripwires = append(v.Tripwires, rule.String())
	}
	return v
}

// viewIn adds what depends on the rest of the Mind.
func viewIn(s mind.State, e mind.Entry) Entry {
	v := view(e, s.Now)
	v.Confirmed, v.Due = s.Confirmed(e), s.Due(e)
	if alert, ok := s.Alert(e); ok {
		v.Alert = alert.Kind
	}
	return v
}

func viewsIn(s mind.State, entries []mind.Entry) []Entry {
	views := make([]Entry, len(entries))
	for i, e := range entries {
		views[i] = viewIn(s, e)
	}
	return views
}
