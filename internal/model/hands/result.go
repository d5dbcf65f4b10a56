package hands

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mindful-harness/mindful-harness/internal/core/adage"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

const (
	fewestViews   = 3 // framings, and counterfactuals
	mostProposals = 2
	mostQuestions = 3
	mostCitations = 12
)

// A Result is what a worker says. The lens and the evidence come first, so that a model writes them before it chooses.
type Result struct {
	Framework       string         `json:"framework"`
	BlindSpots      []string       `json:"blind_spots"`
	Framings        []string       `json:"framings" jsonschema:"three or more"`
	Evidence        []Citation     `json:"evidence"`
	Reasoning       string         `json:"reasoning"`
	Choice          string         `json:"choice"`
	Rejected        []Option       `json:"rejected" jsonschema:"two or more"`
	Counterfactuals []string       `json:"counterfactuals" jsonschema:"three"`
	Next            string         `json:"next"`
	ReverseIf       []string       `json:"reverse_if" jsonschema:"one or more"`
	Confidence      float64        `json:"confidence" jsonschema:"from 0 to 1"`
	Proposals       []Proposal     `json:"proposals"`
	Questions       []OpenQuestion `json:"questions"`
}

// A Citation is a passage that a result leans on.
type Citation struct {
	Item    int64  `json:"item"`
	Quote   string `json:"quote" jsonschema:"copied exactly from the item"`
	Bearing string `json:"bearing" jsonschema:"what it counts for or against"`
}

// An Option is one that was passed over.
type Option struct {
	Option string `json:"option"`
	Why    string `json:"why"`
}

// A Proposal is a revision for an entry's holder to accept or dismiss.
type Proposal struct {
	Entry        string   `json:"entry" jsonschema:"its key"`
	Value        string   `json:"value"`
	Alternatives []string `json:"alternatives" jsonschema:"two or more"`
	Confidence   float64  `json:"confidence" jsonschema:"from 0 to 1"`
	Reason       string   `json:"reason"`
}

// An OpenQuestion is one that a run leaves behind.
type OpenQuestion struct {
	Text     string `json:"text"`
	RoutedTo string `json:"routed_to"`
}

// Constrain names the routes that a question can take.
func (Result) Constrain(s *jsonschema.Schema) {
	s.Properties["questions"].Items.Properties["routed_to"].Enum = []any{mind.ToFirehose, mind.ToHands, mind.ToHuman}
}

func (r *run) conclude(ctx context.Context) (err error) {
	r.trail.First, err = askChecked(ctx, r, llm.Worker, r.notes()+prompt("conclude"), func(result *Result) (faults, error) {
		return r.check(ctx, result)
	})
	return err
}

func (r *run) check(ctx context.Context, result *Result) (found faults, err error) {
	result.tidy()
	found.locks = slices.Concat(result.brokenLocks(), r.checkProposals(result.Proposals), r.checkWording(*result))
	var cited []Citation
	for i, c := range result.Evidence {
		if c.Quote, err = r.library.Quote(ctx, c.Item, c.Quote); err != nil {
			return found, err
		}
		if c.Quote == "" {
			found.quotes = append(found.quotes, fmt.Sprintf("cites words that are not in their item (quote %d)", i+1))
		} else if !slices.ContainsFunc(cited, func(have Citation) bool { return have.Quote == c.Quote }) {
			cited = append(cited, c)
		}
	}
	result.Evidence, r.trail.Unfound = cited, len(found.quotes)
	return found, nil
}

// tidy drops what does not count: blanks, repeats, and whatever is past a limit.
func (r *Result) tidy() {
	for _, list := range []*[]string{&r.BlindSpots, &r.Framings, &r.Counterfactuals, &r.ReverseIf} {
		*list = validate.Distinct(*list)
	}
	taken := map[string]bool{"": true, validate.Fold(r.Choice): true}
	r.Rejected = slices.DeleteFunc(r.Rejected, func(o Option) bool {
		repeat := taken[validate.Fold(o.Option)]
		taken[validate.Fold(o.Option)] = true
		return repeat
	})
	r.Questions = slices.DeleteFunc(r.Questions, func(q OpenQuestion) bool { return blank(q.Text) })
	r.Questions, r.Proposals, r.Evidence = upTo(mostQuestions, r.Questions), upTo(mostProposals, r.Proposals), upTo(mostCitations, r.Evidence)
}

func (r Result) brokenLocks() (broken []string) {
	need := func(ok bool, otherwise string) {
		if !ok {
			broken = append(broken, otherwise)
		}
	}
	need(!blank(r.Choice) && !blank(r.Reasoning), "lacks a choice with its reasoning")
	need(len(r.Rejected) >= validate.Fewest, "lacks two distinct rejected options")
	need(len(r.Framings) >= fewestViews, "lacks three distinct framings")
	need(len(r.Counterfactuals) >= fewestViews, "lacks three distinct counterfactuals")
	need(!blank(r.Framework) && len(r.BlindSpots) > 0, "lacks a framework with its blind spots")
	need(!blank(r.Next), "lacks a next step")
	need(len(r.ReverseIf) > 0, "lacks a trigger that would reverse it")
	need(validate.Confidence(r.Confidence) == nil, "has a confidence outside 0 to 1")
	need(mind.CheckText(r.texts()...) == nil, "is too long, or has a NUL character")
	return broken
}

func (r *run) checkProposals(proposals []Proposal) (broken []string) {
	for i, p := range proposals {
		if _, ok := r.library.Claim(p.Entry); !ok {
			broken = append(broken, fmt.Sprintf("names no open belief, knowledge entry or decision that was shown (proposal %d)", i+1))
		}
		if blank(p.Value) || blank(p.Reason) || len(validate.Distinct(p.Alternatives, p.Value)) < validate.Fewest || validate.Confidence(p.Confidence) != nil {
			broken = append(broken, fmt.Sprintf("lacks a wording, a reason, two distinct alternatives or a confidence from 0 to 1 (proposal %d)", i+1))
		}
	}
	return broken
}

// checkWording reads what the worker asserts. A holder's own sentence may stay as it is.
func (r *run) checkWording(result Result) []string {
	claims, theirs := []string{result.Choice, result.Reasoning}, []string{r.task.Value}
	for _, p := range result.Proposals {
		value, _ := r.library.Claim(p.Entry)
		claims, theirs = append(claims, p.Value, p.Reason), append(theirs, value)
	}
	if err := distill.CheckWording(theirs, claims...); err != nil {
		return []string{"is too sure (" + err.Error() + ")"}
	}
	return nil
}

// texts returns all that the worker wrote in its own words.
func (r Result) texts() []string {
	texts := slices.Concat([]string{r.Framework, r.Choice, r.Reasoning, r.Next}, r.BlindSpots, r.Framings, r.Counterfactuals, r.ReverseIf)
	for _, o := range r.Rejected {
		texts = append(texts, o.Option, o.Why)
	}
	for _, p := range r.Proposals {
		texts = append(append(texts, p.Value, p.Reason), p.Alternatives...)
	}
	for _, q := range r.Questions {
		texts = append(texts, q.Text)
	}
	return texts
}

func (r Result) adages() []adage.Pair { return adage.In(r.texts()...) }

func blank(s string) bool { return strings.TrimSpace(s) == "" }

func upTo[T any](n int, list []T) []T { return list[:min(n, len(list))] }
