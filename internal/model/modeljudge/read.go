package modeljudge

import (
	"context"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

const (
	undercuts    = "undercuts"
	worthReading = "worth_reading"

	reasonSize = 300 // characters
)

// A reading is the judge's reply. It names every entry, since silence
// about a passage means "harmless" only if the model got that far.
type reading struct {
	Entries []entryRead `json:"entries"`
}

type entryRead struct {
	Entry    string    `json:"entry"`
	Findings []finding `json:"findings"`
}

type finding struct {
	Passage  int    `json:"passage"`
	Quote    string `json:"quote"`
	Reason   string `json:"reason"`
	Verdict  string `json:"verdict"`
	PointsTo string `json:"points_to"`
}

// Constrain names the verdicts.
func (*reading) Constrain(s *jsonschema.Schema) {
	s.Properties["entries"].Items.Properties["findings"].Items.Properties["verdict"].Enum = []any{undercuts, worthReading}
}

// read makes the first call. It settles every passage that was answered for, except those that would open an alert.
func read(ctx context.Context, model llm.Model, hearings []*hearing) error {
	groups := byEntry(hearings)
	reply, usage, err := llm.Ask[reading](ctx, model, llm.Request{
		Role: llm.Judge, System: judgePrompt,
		Prompt: block("entries", groups, (*hearing).shownToJudge) + "Judge each entry's passages.",
	})
	if err != nil {
		return err
	}
	reply = secret.MaskAll(reply)
	for i, group := range groups {
		if findings, answered := reply.about(entryID(i), group); answered {
			for _, h := range group {
				h.take(findings[h.id], judgeNamed(usage.Model))
			}
		}
	}
	return nil
}

// about returns an entry's findings by passage. If one names a passage that the
// entry does not have, there is no telling which was meant, so none is taken.
func (r reading) about(id string, group []*hearing) (findings map[int]finding, answered bool) {
	findings = map[int]finding{}
	for _, e := range r.Entries {
		if e.Entry != id {
			continue
		}
		answered = true
		for _, f := range e.Findings {
			if !slices.ContainsFunc(group, func(h *hearing) bool { return h.id == f.Passage }) {
				return nil, false
			}
			if findings[f.Passage].Verdict != undercuts {
				findings[f.Passage] = f
			}
		}
	}
	return findings, answered
}

// take makes a verdict of a finding, which is empty for a harmless passage.
func (h *hearing) take(f finding, judge mind.Origin) {
	v := h.Pair
	v.Stage, v.Judge, v.PointsTo, v.Reason = mind.JudgedByModel, judge, "", ""
	v.Label, v.Score = mind.Related, worthReadingScore
	switch quote, found := distill.FindQuote(h.own, strings.Trim(f.Quote, gap)); {
	case f.Verdict == "":
		v.Label, v.Score = mind.Unrelated, 0
	case !found || len(quote) > longestQuote:
		v.Reason = "The model doubted the entry, but did not quote a sentence of this item."
	default:
		v.Quote, v.Reason, v.PointsTo = quote, display.Short(f.Reason, reasonSize), outcomeNamed(h.Entry, f.PointsTo)
		if f.Verdict == undercuts {
			v.Label, v.Score = mind.Challenged, alertScore
		}
	}
	h.verdict, h.settled = v, v.Label != mind.Challenged
}

// outcomeNamed returns the entry's own words for an alternative or trigger, so that a model cannot add one.
func outcomeNamed(e mind.Entry, name string) string {
	for _, outcome := range e.Outcomes() {
		if strings.EqualFold(oneLine(outcome), oneLine(name)) {
			return outcome
		}
	}
	return ""
}
