// Package suggest has a model propose alternatives, cues and tripwires for an entry.
package suggest

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"

	_ "embed"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

//go:embed prompt.md
var prompt string

// A Suggestion has only what would work, and what the entry does not have already.
type Suggestion struct {
	Framework    string   `json:"framework"`
	BlindSpots   []string `json:"blind_spots"`
	Alternatives []string `json:"alternatives"`
	Cues         []string `json:"cues"`
	IfMentions   []string `json:"if_mentions"`
	IfNumber     []string `json:"if_number"`
	ReviseIf     []string `json:"revise_if"`
}

const (
	mostOfEach = 4
	longest    = 300 // bytes
)

// For asks a model what an entry of some kind lacks.
func For(ctx context.Context, m llm.Model, kind mind.Kind, c mind.Content) (Suggestion, error) {
	said := map[string]any{
		"kind": kind, "value": c.Value, "framing": c.Framing, "alternatives": c.Alternatives,
		"cues": c.Cues, "if_mentions": c.IfMentions, "if_number": c.IfNumber, "revise_if": c.ReviseIf,
	}
	s, _, err := llm.Ask[Suggestion](ctx, m, llm.Request{Role: llm.Suggester, System: prompt, Prompt: "<entry>" + llm.Data(said) + "</entry>"})
	worded := func(text string) error { return distill.CheckWording([]string{c.Value}, text) }
	trips := func(kind tripwire.Name) func(string) error {
		return func(arg string) error { return tripwire.Tripwire{Kind: kind, Arg: arg}.Check() }
	}
	s.Alternatives = usable(s.Alternatives, append([]string{c.Value}, c.Alternatives...), worded)
	s.Cues = usable(s.Cues, c.Cues, trips(tripwire.Mentions))
	s.IfMentions = usable(s.IfMentions, c.IfMentions, trips(tripwire.Mentions))
	s.IfNumber = usable(s.IfNumber, c.IfNumber, trips(tripwire.Number))
	s.ReviseIf = usable(s.ReviseIf, c.ReviseIf, worded)
	return s, err
}

func usable(offered, held []string, check func(string) error) []string {
	kept := slices.DeleteFunc(validate.Distinct(offered, held...), func(text string) bool {
		return len(text) > longest || mind.CheckText(text) != nil || check(text) != nil
	})
	return append([]string{}, kept[:min(len(kept), mostOfEach)]...)
}
