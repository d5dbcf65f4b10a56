package mindful

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// A Model is a language model. It must be safe for many goroutines.
type Model interface {
	// Complete answers one request, in a fresh context, with JSON that fits its schema.
	Complete(ctx context.Context, r Request) (json.RawMessage, error)
}

// A Request is one call to a Model.
type Request struct {
	Role   string // "distiller" or "verifier"; a Hand adds "worker", "advocate" and "questioner"
	System string
	Prompt string
	Schema json.RawMessage // a JSON Schema for the reply
}

// callersModel is a Model as the rest of the product calls one.
type callersModel struct{ Model }

func (m callersModel) Complete(ctx context.Context, r llm.Request) (llm.Reply, error) {
	reply, err := m.Model.Complete(ctx, Request{Role: string(r.Role), System: r.System, Prompt: r.Prompt, Schema: r.Schema})
	return llm.Reply{JSON: reply, Usage: llm.Usage{Model: strings.TrimPrefix(fmt.Sprintf("%T", m.Model), "*")}}, err
}

// A Distillation is what a model made of an item. Its text is untrusted.
type Distillation struct {
	Framework    string // how the model read the item
	BlindSpots   []string
	Distinctions []string
	Proposals    []Proposal // those that passed the checks and the verifier, and were applied
	Rejections   []string   // the others, each with its reason
}

// A Proposal is one thing that a model did to the Mind. It never changes a person's entry.
type Proposal struct {
	Key    string
	Kind   string
	Action string // "made", "revised", "merged", "answered", "proposed", or an evidence label
	Text   string
	Quote  string
}

// Distill stores text as an item, has a model read it, checks and verifies what
// the model claims, and applies the rest. A nil model means the Mind's configured
// provider. If the model fails, the item is kept, and calling again retries.
func (m *Mind) Distill(ctx context.Context, model Model, source, text string) (Distillation, error) {
	a := m.app
	if model != nil {
		a = a.WithModel(callersModel{model})
	}
	d, err := a.DistilText(ctx, source, text)
	if err != nil {
		return Distillation{}, err
	}
	return Distillation{
		Framework: d.Framework, BlindSpots: d.BlindSpots,
		Distinctions: each(d.Distinctions, func(x distill.Distinction) string { return x.Text }),
		Proposals: each(d.Applied, func(e app.Effect) Proposal {
			return Proposal{Key: e.Key, Kind: string(e.Kind), Action: e.Did, Text: e.Text, Quote: e.Quote}
		}),
		Rejections: each(d.Rejections, func(r distill.Rejection) string { return r.Claim + ": " + r.Reason }),
	}, nil
}
