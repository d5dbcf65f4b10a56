// Package handstest scripts a model that plays every part in a Hand.
package handstest

import (
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/model/hands"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// Sound returns an invented result that passes every lock.
func Sound() hands.Result {
	return hands.Result{
		Framework: "total cost over a year", BlindSpots: []string{"what a move would cost in goodwill"},
		Framings: []string{"a matter of cost", "a matter of trust", "a matter of timing"},
		Choice:   "Moving to Coinlane could be cheaper", Reasoning: "The fee has passed the limit, on one notice so far.",
		Rejected: []hands.Option{{Option: "Stay", Why: "It costs more."}, {Option: "Build in-house", Why: "It takes a year."}},
		Counterfactuals: []string{
			"Had the fee held, staying would be best.", "Had volume been lower, it would not matter.", "Had Coinlane raised too, neither would win.",
		},
		Next: "Ask Coinlane for a quote", ReverseIf: []string{"Coinlane quotes over 2.7%"}, Confidence: 0.6,
	}
}

// The stages of a run.
const (
	Look     = "look"
	Conclude = "conclude"
	Answer   = "answer"
)

// Stage says which call a request is: one of the worker's stages, or a critic's role.
func Stage(r llm.Request) string {
	switch schema := string(r.Schema); {
	case r.Role != llm.Worker:
		return string(r.Role)
	case strings.Contains(schema, `"lookups"`):
		return Look
	case strings.Contains(schema, `"answers"`):
		return Answer
	}
	return Conclude
}

// Play answers each call of a run whose worker asks for the lookups and then holds to the result.
func Play(result hands.Result, lookups ...hands.Lookup) func(llm.Request) (any, error) {
	type object = map[string]any
	return func(r llm.Request) (any, error) {
		switch Stage(r) {
		case Look:
			return object{"lookups": append([]hands.Lookup{}, lookups...)}, nil
		case Conclude:
			return result, nil
		case Answer:
			return object{"result": result, "answers": []object{
				{"objection": 1, "answer": "The notice names our account.", "conceded": false},
				{"objection": 2, "answer": "Nothing read covers outages.", "conceded": true},
			}}, nil
		case string(llm.Advocate):
			return object{"objections": []object{{"objection": "One notice may not apply to us.", "test": "The next invoice."}}}, nil
		}
		return object{"objections": []object{{"objection": "Cost hides reliability.", "test": "Each one's outages last year."}}}, nil
	}
}
