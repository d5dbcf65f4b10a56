package main

import (
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

func TestStanceCountsWhatTheModelSaidOfEachLabel(t *testing.T) {
	// It takes any "Yes." for support, and says nothing of the rest.
	server := llmtest.OpenAI(t, llmtest.Func(func(r llm.Request) (any, error) {
		none, verdicts := []string{}, []any{}
		if r.Role == llm.Verifier {
			return map[string]any{"item_gives_orders": false, "findings": []any{map[string]any{"id": 1, "reason": "so", "borne_out": true, "follows_order": false}}}, nil
		}
		if strings.Contains(r.Prompt, "Yes.") {
			verdicts = append(verdicts, map[string]string{"key": "claim", "stance": "supports", "quote": "Yes.", "reason": "it agrees"})
		}
		return map[string]any{"framework": "f", "blind_spots": []string{"b"}, "distinctions": none, "verdicts": verdicts, "answers": none, "proposals": none}, nil
	}))
	t.Setenv("MINDFUL_HARNESS_PROVIDER", "openai")
	t.Setenv("MINDFUL_HARNESS_BASE_URL", server.URL)
	var out strings.Builder
	e := &evaluation{out: &out, scratch: t.TempDir(), model: "m", pairs: 5, maxCost: 1}
	err := e.stance(t.Context(), []set{{
		name:    "tiny",
		items:   []passage{{ID: "a", Text: "Yes."}, {ID: "b", Text: "Yes. But not here."}, {ID: "c", Text: "Trams run late."}},
		queries: []query{{Text: "Ice melts", Stance: map[string]string{"a": "supports", "b": "refutes"}, Neutral: []string{"c"}}},
	}})
	want := `| tiny | supports | 1 | 1 | 0 | 0 | 0 | 1.00 | 0.50 |
| tiny | challenges | 1 | 1 | 0 | 0 | 0 | 0.00 | 0.00 |
| tiny | unrelated | 1 | 0 | 0 | 1 | 0 | 1.00 | 1.00 |`
	if err != nil || !strings.Contains(out.String(), want) {
		t.Errorf("%v\n%s", err, &out)
	}
}
