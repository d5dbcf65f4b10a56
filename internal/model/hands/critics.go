package hands

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

const mostObjections = 3 // from each critic

// An Exchange is a critic's objection and the worker's answer, if it gave one.
type Exchange struct {
	Number    int      `json:"number"`
	Critic    llm.Role `json:"critic"`
	Objection string   `json:"objection"`
	Test      string   `json:"test"`
	Answer    string   `json:"answer,omitempty"`
	Conceded  bool     `json:"conceded,omitempty"`
}

type objection struct {
	Objection string `json:"objection"`
	Test      string `json:"test" jsonschema:"the observation that would settle it"`
}

type critique struct {
	Objections []objection `json:"objections" jsonschema:"one to three, strongest first"`
}

func (c *critique) check() (found faults, _ error) {
	c.Objections = upTo(mostObjections, slices.DeleteFunc(c.Objections, func(o objection) bool { return blank(o.Objection) }))
	if len(c.Objections) == 0 {
		found.locks = []string{"lacks an objection"}
	}
	return found, nil
}

// criticise keeps each critic from the other, and the questioner from the choice.
func (r *run) criticise(ctx context.Context) error {
	first := r.trail.First
	lens := map[string]any{"framework": first.Framework, "blind_spots": first.BlindSpots, "framings": first.Framings}
	shown := map[llm.Role]string{
		llm.Advocate:   r.notes() + data("the worker's result", first) + data("sayings that it leans on, with their opposites", first.adages()),
		llm.Questioner: r.matter() + data("the worker's lens", lens) + data("what it looked for", r.trail.Lookups),
	}
	for _, critic := range []llm.Role{llm.Advocate, llm.Questioner} {
		said, err := askChecked(ctx, r, critic, "This is what the worker was given.\n\n"+shown[critic]+"Give your objections.\n\n", (*critique).check)
		if err != nil {
			return err
		}
		for _, o := range said.Objections {
			r.trail.Objections = append(r.trail.Objections, Exchange{Number: len(r.trail.Objections) + 1, Critic: critic, Objection: o.Objection, Test: o.Test})
		}
	}
	return nil
}

type defence struct {
	Answers []struct {
		Objection int    `json:"objection" jsonschema:"its number"`
		Answer    string `json:"answer"`
		Conceded  bool   `json:"conceded"`
	} `json:"answers"`
	Result Result `json:"result"`
}

func (defence) Constrain(s *jsonschema.Schema) { Result{}.Constrain(s.Properties["result"]) }

// settle returns the objections with their answers.
func (d defence) settle(objections []Exchange) []Exchange {
	objections = slices.Clone(objections)
	for _, a := range d.Answers {
		if i := a.Objection - 1; i >= 0 && i < len(objections) && !blank(a.Answer) {
			objections[i].Answer, objections[i].Conceded = a.Answer, a.Conceded
		}
	}
	return objections
}

func (r *run) answer(ctx context.Context) error {
	text := r.notes() + data("your first result", r.trail.First) + data("objections", r.trail.Objections) + prompt("answer") + prompt("conclude")
	d, err := askChecked(ctx, r, llm.Worker, text, func(d *defence) (faults, error) {
		found, err := r.check(ctx, &d.Result)
		for _, critic := range []llm.Role{llm.Advocate, llm.Questioner} {
			if !slices.ContainsFunc(d.settle(r.trail.Objections), func(x Exchange) bool { return x.Critic == critic && x.Answer != "" }) {
				found.locks = append(found.locks, fmt.Sprintf("lacks an answer to the %s", critic))
			}
		}
		return found, err
	})
	r.trail.Objections, r.trail.Result = d.settle(r.trail.Objections), d.Result
	return err
}
