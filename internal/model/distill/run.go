package distill

import (
	"cmp"
	"context"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// Run has a model read an item, checks what it says, and has a second call test
// what is left. An item that is too long or has no words of its own is refused before any call.
func Run(ctx context.Context, model llm.Model, in Input) (Result, error) {
	in.Item = secret.MaskItem(in.Item)
	parts, err := split(in.Item)
	if err != nil {
		return Result{}, err
	}
	own, results := in.Item.Own(), slices.Clone(first(in.Read, len(parts)))
	for _, p := range parts[len(results):] {
		r, err := readPart(ctx, model, in, own, p)
		if err != nil {
			return Result{}, err
		}
		if results = append(results, r); in.Save != nil && p.n < p.of {
			if err := in.Save(results); err != nil {
				return Result{}, err
			}
		}
	}
	return combine(results), nil
}

const mostBlindSpots = 3

func readPart(ctx context.Context, model llm.Model, in Input, own []string, p part) (r Result, err error) {
	material := block("entries", showEntries(in.Related)) + block("earlier_items", showEarlier(in.Nearest)) + block("item", showItem(in.Item, p))
	ask := func(closing string) (checked, error) {
		reply, usage, err := llm.Ask[reading](ctx, model, llm.Request{Role: llm.Distiller, System: distillerPrompt, Prompt: material + closing})
		r.Model = cmp.Or(usage.Model, "unnamed model")
		return check(secret.MaskAll(reply), own, p, in.Related), err
	}
	c, err := ask("Read the item against the entries.")
	if err == nil && len(c.faults) > 0 {
		c, err = ask(block("sent_back", map[string]any{"untrusted_reply": c.reading, "faults": c.faults}) + "Mend the faults, and return the whole object.")
	}
	if err != nil {
		return r, err
	}
	if !c.framed() {
		return r, llm.Fail(llm.WrongShape, "it states no framework, or nothing that it is not looking for")
	}
	r.Framework, r.Rejections = opening(c.Framework, headingSize), c.rejected
	for _, spot := range first(validate.Distinct(c.BlindSpots), mostBlindSpots) {
		r.BlindSpots = append(r.BlindSpots, opening(spot, headingSize))
	}
	err = verify(ctx, model, in, p, c.passed, &r)
	return r, err
}
