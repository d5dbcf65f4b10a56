package distill

import (
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
)

// A reading is the distiller's reply. It has no field for a tripwire, a project
// or stakes, so no model can set one. Quotes come before what is drawn from them.
type reading struct {
	Framework    string         `json:"framework"`
	BlindSpots   []string       `json:"blind_spots"`
	Distinctions []saidRemark   `json:"distinctions"`
	Verdicts     []saidVerdict  `json:"verdicts"`
	Answers      []saidAnswer   `json:"answers"`
	Proposals    []saidProposal `json:"proposals"`
}

type saidRemark struct {
	Quote string `json:"quote"`
	Text  string `json:"text"`
}

type saidVerdict struct {
	Key      string        `json:"key"`
	Quote    string        `json:"quote"`
	Reason   string        `json:"reason"`
	Stance   Stance        `json:"stance"`
	Revision *saidRevision `json:"revision,omitempty"`
}

type saidRevision struct {
	Value        string   `json:"value,omitempty"`
	Confidence   *float64 `json:"confidence,omitempty"`
	Alternatives []string `json:"alternatives,omitempty"`
}

type saidAnswer struct {
	Key   string `json:"key"`
	Quote string `json:"quote"`
	Text  string `json:"text"`
}

type saidProposal struct {
	Kind         mind.Kind `json:"kind"`
	Quote        string    `json:"quote"`
	Text         string    `json:"text"`
	Key          string    `json:"key,omitempty"`
	Alternatives []string  `json:"alternatives,omitempty"`
	Confidence   *float64  `json:"confidence,omitempty"`
	Framing      string    `json:"framing,omitempty"`
	Enables      string    `json:"enables,omitempty"`
	Connects     []string  `json:"connects,omitempty"`
	Cues         []string  `json:"cues,omitempty"`
}

// Constrain names the stances. Kinds are checked later, so that one wrong proposal does not lose the rest.
func (*reading) Constrain(s *jsonschema.Schema) {
	s.Properties["blind_spots"].MinItems = new(1)
	s.Properties["verdicts"].Items.Properties["stance"].Enum = []any{Supports, Challenges, TriggerMet, Unrelated}
	s.Properties["proposals"].Items.Properties["kind"].Description = "belief, knowledge, question, interest, curiosity, opportunity or idea"
}

func (r reading) framed() bool {
	return strings.TrimSpace(r.Framework) != "" && len(validate.Distinct(r.BlindSpots)) > 0
}

// draft returns nil if nothing is to change.
func (r *saidRevision) draft() *mind.Draft {
	if r == nil {
		return nil
	}
	d := mind.Draft{Confidence: r.Confidence, Alternatives: validate.Distinct(r.Alternatives)}
	if strings.TrimSpace(r.Value) != "" {
		d.Value = &r.Value
	}
	if d.Value == nil && d.Confidence == nil && d.Alternatives == nil {
		return nil
	}
	return &d
}

const mostCues = 5

// draft has only the fields that belong to the proposal's kind.
func (p saidProposal) draft() mind.Draft {
	d := mind.Draft{Value: &p.Text, Cues: first(validate.Distinct(p.Cues), mostCues)}
	switch {
	case p.Kind.Conditional():
		d.Alternatives, d.Confidence, d.Framing = p.Alternatives, p.Confidence, &p.Framing
	case p.Kind == mind.Opportunity:
		d.Enables = &p.Enables
	case p.Kind == mind.Idea:
		d.Connects = p.Connects
	}
	return d
}

func first[T any](list []T, n int) []T { return list[:min(len(list), n)] }
