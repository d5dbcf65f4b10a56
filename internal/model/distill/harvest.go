package distill

import (
	"context"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/harvest"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// A crop is the harvester's reply.
type crop struct {
	Entries []saidEntry `json:"entries"`
}

type saidEntry struct {
	Kind         mind.Kind `json:"kind" jsonschema:"belief or decision"`
	Value        string    `json:"value"`
	Quote        string    `json:"quote"`
	Alternatives []string  `json:"alternatives"`
	ReviseIf     []string  `json:"revise_if"`
	IfNumber     []string  `json:"if_number"`
	IfMentions   []string  `json:"if_mentions"`
	Next         string    `json:"next"`
}

// Harvest has a model find what an item's author relies on. Each proposal has passed the quote check and the verifier.
func Harvest(ctx context.Context, model llm.Model, it item.Item) (proposals []harvest.Proposal, rejected []Rejection, err error) {
	in := Input{Item: secret.MaskItem(it)}
	parts, err := split(in.Item)
	if err != nil {
		return nil, nil, err
	}
	var r Result
	for _, p := range parts {
		reply, _, err := llm.Ask[crop](ctx, model, llm.Request{Role: llm.Harvester, System: harvesterPrompt, Prompt: block("item", showItem(in.Item, p)) + "Find what it relies on."})
		if err != nil {
			return proposals, r.Rejections, err
		}
		var passed []claim
		for _, said := range first(secret.MaskAll(reply).Entries, MaxEntries) {
			proposal, broken := said.proposal()
			c := claim{label: said.Value, quote: said.Quote, broken: broken, kind: string(proposal.Kind), said: said, keep: func(_ *Result, quote string) {
				proposal.Quote, proposal.Passage = quote, harvest.Sum(quote)
				proposals = append(proposals, proposal)
			}}
			if flaw := c.flaw(in.Item.Own(), p); flaw != "" {
				r.Rejections = append(r.Rejections, c.rejected(AtCheck, flaw))
				continue
			}
			c.quote, _ = FindQuote(in.Item.Own(), c.quote)
			passed = append(passed, c)
		}
		if len(passed) > 0 {
			if err := verify(ctx, model, in, p, passed, &r); err != nil {
				return proposals, r.Rejections, err
			}
		}
	}
	return proposals, r.Rejections, nil
}

func (e saidEntry) proposal() (harvest.Proposal, error) {
	working := func(kind tripwire.Name, rules []string) []string {
		return slices.DeleteFunc(slices.Clone(rules), func(rule string) bool { return tripwire.Tripwire{Kind: kind, Arg: rule}.Check() != nil })
	}
	if e.Kind != mind.Decision {
		e.Kind, e.Next = mind.Belief, ""
	}
	return harvest.Proposal{
		Kind: e.Kind, Value: e.Value, Alternatives: e.Alternatives, ReviseIf: e.ReviseIf, Next: e.Next,
		IfNumber: working(tripwire.Number, e.IfNumber), IfMentions: working(tripwire.Mentions, e.IfMentions),
	}.Settled()
}
