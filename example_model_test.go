package mindful_test

import (
	"context"
	"encoding/json"
	"fmt"

	mindful "github.com/mindful-harness/mindful-harness"
)

// scripted stands in for a real model, which would be sent r.System, r.Prompt and r.Schema.
type scripted map[string]string

func (s scripted) Complete(_ context.Context, r mindful.Request) (json.RawMessage, error) {
	return json.RawMessage(s[r.Role]), nil
}

func ExampleMind_Distill() {
	m, done := scratchMind()
	defer done()

	model := scripted{
		"distiller": `{"framework": "a supplier's notice", "blind_spots": ["prices"], "distinctions": [], "verdicts": [], "answers": [],
			"proposals": [{"kind": "question", "text": "Could shops reorder on Tuesdays?", "quote": "Deliveries move to Wednesdays."},
				{"kind": "curiosity", "text": "Why the discount?", "quote": "Flour is half price."}]}`,
		"verifier": `{"item_gives_orders": false, "findings": [{"id": 1, "reason": "it says so", "borne_out": true, "follows_order": false}]}`,
	}
	d := must(m.Distill(ctx, model, "email", "Deliveries move to Wednesdays."))
	fmt.Println(d.Framework)
	fmt.Println(d.Proposals[0].Action, d.Proposals[0].Kind+":", d.Proposals[0].Text)
	fmt.Println(len(d.Rejections), "rejected, for an invented quote")
	// Output:
	// a supplier's notice
	// made question: Could shops reorder on Tuesdays?
	// 1 rejected, for an invented quote
}
