package api

import (
	"context"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A modelFailure is no fault of the server's: there is no model, or it did not answer well.
type modelFailure struct{ error }

func (f modelFailure) Unwrap() error { return f.error }

func byModel[T any](result T, err error) (T, error) {
	if err != nil {
		err = modelFailure{err}
	}
	return result, err
}

type distilling struct {
	Item   itemID `json:"item,omitempty" jsonschema:"A stored item; or else give text"`
	Text   string `json:"text,omitempty"`
	Source string `json:"source,omitempty" jsonschema:"Where the text came from"`
}

func (r request) distill(ctx context.Context, in distilling) (app.Distillation, error) {
	switch {
	case (in.Item == "") == (strings.TrimSpace(in.Text) == ""):
		return app.Distillation{}, fault.Invalid("this needs either item or text", "give one of them")
	case in.Item != "":
		return byModel(r.app.Distil(ctx, string(in.Item)))
	}
	return byModel(r.app.DistilText(ctx, in.Source, in.Text))
}

type challenging struct {
	Key string `json:"key"`
}

func (r request) challenge(ctx context.Context, in challenging) (app.Hand, error) {
	return byModel(r.app.Challenge(ctx, in.Key, ""))
}

type harvesting struct {
	Documents []document `json:"documents"`
	WithLLM   bool       `json:"with_llm,omitempty" jsonschema:"Send each to the model too"`
	AcceptAll bool       `json:"accept_all,omitempty" jsonschema:"Hold every proposal; otherwise nothing is held"`
}

type document struct {
	Name    string `json:"name" jsonschema:"Such as plan.md; its ending gives the format"`
	Text    string `json:"text,omitempty"`
	Content []byte `json:"content,omitempty" jsonschema:"In place of text, for a file such as a sheet"`
}

type harvested struct {
	app.Harvest
	Taken []app.Changed `json:"taken,omitempty"`
}

func (r request) harvest(ctx context.Context, in harvesting) (done harvested, err error) {
	wanted := app.Harvesting{ByModel: in.WithLLM}
	for _, d := range in.Documents {
		if d.Text != "" && d.Content != nil {
			return done, fault.Invalid("a document has both text and content", "give one of them")
		}
		wanted.Files = append(wanted.Files, app.File{Name: d.Name, Content: append(d.Content, d.Text...)})
	}
	if done.Harvest, err = byModel(r.app.Harvest(ctx, wanted)); err == nil && in.AcceptAll {
		done.Taken, err = r.app.Take(ctx, done.Proposals...)
	}
	return done, err
}
