//go:build unix

package promise

import (
	"encoding/json"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/model/hands"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/handstest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

const feeRises = "From 1 Feb your fee rises to 2.9%."

// The second distinction is not in the item, so it is kept as a rejection.
const readingOfFee = `{"framework": "cost", "blind_spots": ["service"], "answers": [],
	"distinctions": [{"text": "The fee has a start date", "quote": "` + feeRises + `"}, {"text": "Refunds are free", "quote": "Refunds cost nothing at all."}],
	"verdicts": [{"key": "payments", "stance": "challenges", "quote": "` + feeRises + `", "reason": "It is over the limit.", "revision": {"confidence": 0.3}}],
	"proposals": [{"kind": "belief", "key": "fees", "quote": "` + feeRises + `", "text": "Card fees could keep rising",
		"alternatives": ["it is one rise", "they fall"], "confidence": 0.6, "framing": "one notice"}]}`

// The judge of passages doubts an entry only for this sentence.
const annexSold = "The annex lease will not renew, because the building has been sold."

// judging plays the judge of passages, which points to the entry's last alternative, and a verifier that agrees.
func judging(r llm.Request) any {
	entries, checks := []any{}, []any{}
	for line := range strings.Lines(r.Prompt) {
		var e struct {
			llmtest.ShownEntry
			Alternatives []string
		}
		if json.Unmarshal([]byte(line), &e) != nil {
			continue
		}
		findings, pointsTo := []any{}, ""
		if n := len(e.Alternatives); n > 0 {
			pointsTo = e.Alternatives[n-1]
		}
		for _, p := range e.Passages {
			checks = append(checks, map[string]any{"passage": p.ID, "reason": "It says so.", "undercuts": true, "is_order": false})
			if strings.Contains(p.Text, annexSold) {
				findings = append(findings, map[string]any{
					"passage": p.ID, "quote": annexSold, "reason": "The building has a new owner.", "verdict": "undercuts", "points_to": pointsTo,
				})
			}
		}
		entries = append(entries, map[string]any{"entry": e.ID, "findings": findings})
	}
	if strings.HasPrefix(r.Prompt, "<claims>") {
		return map[string]any{"checks": checks}
	}
	return map[string]any{"entries": entries}
}

// withModel gives the user a scripted model on loopback, which plays every part in the story.
func (u *user) withModel() {
	result := handstest.Sound()
	result.Evidence = []hands.Citation{{Item: 1, Quote: feeRises, Bearing: "Against staying"}}
	result.Proposals = []hands.Proposal{{Entry: "payments", Value: "Use Coinlane", Alternatives: []string{"stay", "build"}, Confidence: 0.6, Reason: "The fee."}}
	hand := handstest.Play(result, hands.Lookup{Tool: "item", What: "1"}, hands.Lookup{Tool: "entry", What: "payments"})
	model := llmtest.Func(func(r llm.Request) (any, error) {
		title, _, _ := strings.Cut(r.System, "\n")
		for _, role := range []llm.Role{llm.Worker, llm.Advocate, llm.Questioner} { // a role is not sent over HTTP
			if strings.HasSuffix(title, string(role)) {
				r.Role = role
				return hand(r)
			}
		}
		switch {
		case llmtest.EntriesShown(r) != nil:
			return judging(r), nil
		case strings.Contains(string(r.Schema), "borne_out"):
			var findings []any
			for id := range 3 {
				findings = append(findings, map[string]any{"id": id + 1, "reason": "it says so", "borne_out": true, "follows_order": false})
			}
			return map[string]any{"item_gives_orders": false, "findings": findings}, nil
		case strings.Contains(r.Prompt, "Your terms"):
			return json.RawMessage(readingOfFee), nil
		}
		return json.RawMessage(`{"framework": "cost", "blind_spots": ["service"], "distinctions": [], "verdicts": [], "answers": [], "proposals": []}`), nil
	})
	u.set("MINDFUL_HARNESS_PROVIDER=anthropic", "ANTHROPIC_API_KEY=invented", "MINDFUL_HARNESS_BASE_URL="+llmtest.Anthropic(u.t, model).URL)
}
