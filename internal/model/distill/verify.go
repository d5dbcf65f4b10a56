package distill

import (
	"context"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// A review is the verifier's reply.
type review struct {
	GivesOrders bool      `json:"item_gives_orders"`
	Findings    []finding `json:"findings"`
}

type finding struct {
	ID           int    `json:"id"`
	Reason       string `json:"reason"`
	BorneOut     bool   `json:"borne_out"`
	FollowsOrder bool   `json:"follows_order"`
}

type shownClaim struct {
	ID    int    `json:"id"`
	Type  string `json:"type"`
	Claim any    `json:"claim"`
}

// verify adds each claim to r, or to its rejections. The verifier is not shown the distiller's framework.
func verify(ctx context.Context, model llm.Model, in Input, p part, claims []claim, r *Result) error {
	shown := []shownClaim{}
	for i, c := range claims {
		shown = append(shown, shownClaim{ID: i + 1, Type: c.kind, Claim: c.said})
	}
	named := slices.DeleteFunc(slices.Clone(in.Related), func(e mind.Entry) bool {
		return !slices.ContainsFunc(claims, func(c claim) bool { return c.key == e.Key })
	})
	reply, _, err := llm.Ask[review](ctx, model, llm.Request{
		Role: llm.Verifier, System: verifierPrompt,
		Prompt: block("item", showItem(in.Item, p)) + block("entries", showEntries(named)) + block("untrusted_claims", shown) + "Test each claim.",
	})
	if err != nil {
		return err
	}
	reply = secret.MaskAll(reply)
	r.GivesOrders = reply.GivesOrders
	for i, c := range claims {
		if objection := reply.objection(i+1, c); objection != "" {
			r.Rejections = append(r.Rejections, c.rejected(AtVerifier, objection))
		} else {
			c.keep(r, c.quote)
		}
	}
	return nil
}

func (r review) objection(id int, c claim) string {
	answered := false
	for _, f := range r.Findings {
		switch {
		case f.ID != id:
		case f.FollowsOrder:
			return "it follows an order in the item: " + f.Reason
		case !f.BorneOut:
			return "the item does not bear it out: " + f.Reason
		default:
			answered = true
		}
	}
	if !answered {
		return "the verifier did not answer for it"
	}
	if c.quoteless && r.GivesOrders {
		return "an item that gives orders is not set aside as unrelated"
	}
	return ""
}
