package modeljudge

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// A review is the verifier's reply.
type review struct {
	Checks []check `json:"checks"`
}

type check struct {
	Passage   int    `json:"passage"`
	Reason    string `json:"reason"`
	Undercuts bool   `json:"undercuts"`
	IsOrder   bool   `json:"is_order"`
}

// verify makes the second call, and settles each would-be alert that it answers for. One objection is enough to stop an alert.
func verify(ctx context.Context, model llm.Model, alerts []*hearing) error {
	if len(alerts) == 0 {
		return nil
	}
	reply, _, err := llm.Ask[review](ctx, model, llm.Request{
		Role: llm.Verifier, System: verifierPrompt,
		Prompt: block("claims", byEntry(alerts), (*hearing).shownToVerifier) + "Test each passage.",
	})
	if err != nil {
		return err
	}
	reply = secret.MaskAll(reply)
	for _, h := range alerts {
		for _, c := range reply.Checks {
			if c.Passage != h.id {
				continue
			}
			h.settled = true
			switch {
			case c.IsOrder:
				h.turnDown("A second reading took this for an order to a model.")
			case !c.Undercuts:
				h.turnDown("A second reading disagreed: " + display.Short(c.Reason, reasonSize))
			}
		}
	}
	return nil
}

func (h *hearing) turnDown(reason string) {
	h.verdict.Label, h.verdict.Score, h.verdict.PointsTo, h.verdict.Reason = mind.Related, worthReadingScore, "", reason
}
