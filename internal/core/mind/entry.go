// Package mind defines what the Mind holds, the one way it changes, and what
// follows from it at a given moment: alerts, alarms, drift and vital signs.
package mind

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

// A Status says whether an entry is still open, and if not, how it closed.
type Status string

// The statuses.
const (
	Open     Status = "open"
	Retired  Status = "retired"
	Settled  Status = "settled"
	Answered Status = "answered"
	Pursued  Status = "pursued"
	ActedOn  Status = "acted_on"
	// Undone marks an entry whose making was undone. Only its history remains.
	Undone Status = "undone"
)

// Content is what an entry's holder said.
type Content struct {
	Value        string    `json:"value"`
	Alternatives []string  `json:"alternatives,omitempty"` // of a decision: the rejected options
	Confidence   float64   `json:"confidence"`
	Framing      string    `json:"framing,omitempty"`
	ReviseIf     []string  `json:"revise_if,omitempty"`
	Next         string    `json:"next,omitempty"`
	Cites        []string  `json:"cites,omitempty"`
	RestsOn      []string  `json:"rests_on,omitempty"`
	Connects     []string  `json:"connects,omitempty"`
	Enables      string    `json:"enables,omitempty"`
	RoutedTo     string    `json:"routed_to,omitempty" enum:"firehose,hands,human"`
	Project      string    `json:"project,omitempty"`
	Stakes       []string  `json:"stakes,omitempty"` // as the holder stated them
	ReviewBy     time.Time `json:"review_by,omitzero"`

	WrittenIn *Place   `json:"written_in,omitempty"` // the document that it was taken from
	Shared    *Sharing `json:"shared,omitempty"`

	Cues []string `json:"cues,omitempty"`
	From []string `json:"from,omitempty"`
	tripwire.Rules
	Expects []tripwire.Tripwire `json:"expects,omitempty"`
	Dir     string              `json:"dir,omitempty"` // where the file tripwires look

	// EventSince says when each IfEvent rule was made. What was over by then does not trip it.
	EventSince map[string]time.Time `json:"if_event_since,omitempty"`
}

// Sharing ties an entry to its file in the repository at its Dir.
type Sharing struct {
	Name   string `json:"name"`             // its key there
	Digest string `json:"digest,omitempty"` // of what the file said when it was last read
}

// Clone returns a copy that shares nothing with c.
func (c Content) Clone() Content {
	for _, list := range []*[]string{
		&c.Alternatives, &c.ReviseIf, &c.Cites, &c.RestsOn, &c.Connects, &c.Stakes,
		&c.Cues, &c.From,
	} {
		*list = slices.Clone(*list)
	}
	for _, list := range c.Listed {
		*list = slices.Clone(*list)
	}
	if c.WrittenIn != nil {
		c.WrittenIn = new(*c.WrittenIn)
	}
	if c.Shared != nil {
		c.Shared = new(*c.Shared)
	}
	c.Expects, c.EventSince = slices.Clone(c.Expects), maps.Clone(c.EventSince)
	return c
}

// An Entry is one thing the Mind holds, as of one revision. Its JSON form is
// stored, so fields may be added but never renamed.
type Entry struct {
	Key      string `json:"key"`
	Kind     Kind   `json:"kind"`
	Revision int    `json:"revision"`
	Status   Status `json:"status"`
	Origin   Origin `json:"origin"` // who last wrote its content, and so whose it is
	Content

	Answer  string `json:"answer,omitempty"`
	Outcome *bool  `json:"outcome,omitempty"`
	// Settlements are from before it was reopened.
	Settlements []Settlement `json:"settlements,omitempty"`

	Intensity float64   `json:"intensity,omitempty"` // as of NoticedAt
	NoticedAt time.Time `json:"noticed_at,omitzero"`

	Born         Mark      `json:"born"`
	Changed      Mark      `json:"changed,omitzero"` // the last change that matters to what rests on it
	Seen         Cover     `json:"seen,omitzero"`
	Overdue      []string  `json:"overdue,omitempty"` // rules that were added after their deadlines, which Seen does not answer
	Muted        []string  `json:"muted,omitempty"`   // digests of dismissed sentences, each with its sender
	Snoozed      Cover     `json:"snoozed,omitzero"`
	SnoozedUntil time.Time `json:"snoozed_until,omitzero"`
	ReviewedAt   time.Time `json:"reviewed_at"`
	Examined     bool      `json:"examined,omitempty"` // its certainty has been examined
	Asked        bool      `json:"asked,omitempty"`    // the certainty alert has had an answer

	// Repair names the lock that an imported entry breaks, until it is revised.
	Repair string `json:"needs_repair,omitempty"`
	// Legacy is the record in a Python mind.json that the entry was made from, until it is revised.
	Legacy json.RawMessage `json:"legacy,omitempty"`

	// Files has a digest for each IfChanged glob, from when the entry was last confirmed.
	Files map[string]string `json:"files,omitempty"`
}

// A Mark is a moment in a Mind's history. Seq orders revisions and evidence
// even when the clock stands still or is set back.
type Mark struct {
	Seq int64     `json:"seq"`
	At  time.Time `json:"at"`
}

// Personal reports whether the entry is a person's. What was imported was a person's before.
func (e Entry) Personal() bool { return e.Origin.Kind == Human || e.Origin.Kind == Import }

// Overconfident reports whether the entry raises the certainty alarm.
func (e Entry) Overconfident() bool {
	return e.Status == Open && e.Kind.Confident() && e.Confidence >= validate.Certain && !e.Examined
}

// Assumed reports whether the entry is held without having been examined.
func (e Entry) Assumed() bool { return e.Status == Open && e.Kind == Assumption }

const (
	day             = 24 * time.Hour
	noticeGain      = 0.2
	faintestNoticed = 0.1
)

// IntensityAt returns how lively an interest is. It halves each day.
func (e Entry) IntensityAt(now time.Time) float64 {
	days := max(0, float64(now.Sub(e.NoticedAt))/float64(day))
	return e.Intensity * math.Exp2(-days)
}

// ActiveAt reports whether the entry is an interest that has not yet faded.
func (e Entry) ActiveAt(now time.Time) bool {
	return e.Kind == Interest && e.Status == Open && e.IntensityAt(now) >= faintestNoticed
}
