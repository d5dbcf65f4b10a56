package app

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
)

// Stance has the model read a passage against one claim, with the same prompts,
// checks and verifier as a distillation. It stores nothing but the calls' usage.
func (a *App) Stance(ctx context.Context, model, claim, passage string) (distill.Stance, error) {
	if err := a.mayAsk(model); err != nil {
		return "", err
	}
	m, err := a.model(ctx, model)
	if err != nil {
		return "", a.failureTold(err)
	}
	held := mind.Entry{
		Key: "claim", Kind: mind.Belief, Revision: 1, Status: mind.Open, Origin: a.caller.Origin,
		Content: mind.Content{Value: claim, Alternatives: []string{"it is not so", "it is too early to say"}, Confidence: 0.5},
	}
	result, err := distill.Run(ctx, m, distill.Input{Item: item.Item{Source: "document", Time: a.now(), Text: passage}, Related: []mind.Entry{held}})
	switch err = a.failureTold(err); {
	case len(result.Verdicts) == 0:
		return distill.Unrelated, err
	case result.Verdicts[0].Stance == distill.TriggerMet:
		return distill.Challenges, err
	}
	return result.Verdicts[0].Stance, err
}
