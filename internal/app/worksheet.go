package app

import (
	"context"
	"fmt"

	"github.com/mindful-harness/mindful-harness/internal/core/adage"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// A Worksheet is what a person needs to challenge an entry with no model.
type Worksheet struct {
	Why
	Adages    []adage.Pair `json:"adages"`
	Advocate  []string     `json:"advocate_questions"`  // against the choice
	Framework []string     `json:"framework_questions"` // against the way of seeing it
	ModelUsed bool         `json:"model_used"`
}

// Worksheet lays out an entry with the questions that its two critics would ask.
func (a *App) Worksheet(ctx context.Context, key string) (Worksheet, error) {
	why, err := a.Why(ctx, key)
	if err != nil {
		return Worksheet{}, err
	}
	if err := checkClaims(why.Key, why.Kind); err != nil {
		return Worksheet{}, err
	}
	return Worksheet{Why: why, Adages: adagesFor(why), Advocate: advocateQuestions(why), Framework: frameworkQuestions(why)}, nil
}

func checkClaims(key string, kind mind.Kind) error {
	if kind.Claims() {
		return nil
	}
	return fault.Invalid(fmt.Sprintf("%q is %s, which claims nothing", key, kind.One()), "challenge an assumption, a belief, a knowledge entry or a decision")
}

// adagesFor returns the sayings that the holder used, or else the one that their position implies.
func adagesFor(why Why) []adage.Pair {
	said := []string{why.Value, why.Framing}
	for _, r := range why.Revisions {
		said = append(said, r.Reason)
	}
	switch used := adage.In(said...); {
	case used != nil:
		return used
	case why.Kind == mind.Decision && why.OpenAlert != nil:
		return adage.In("don't change horses in midstream")
	case why.Kind == mind.Decision:
		return adage.In("strike while the iron is hot")
	}
	return adage.In("history repeats itself")
}

func advocateQuestions(why Why) (questions []string) {
	form := "Suppose \"%s\" is the truth. What would you have seen by now, and did you look?"
	if why.Kind == mind.Decision {
		form = "What would have to be so for \"%s\" to be the better choice?"
	}
	for _, alternative := range why.Alternatives {
		questions = append(questions, fmt.Sprintf(form, alternative))
	}
	questions = append(questions, "It is three months on, and this turned out wrong. What was the first sign?")
	if len(why.Tripwires) == 0 {
		questions = append(questions, "No tripwire watches this. Which word or number would tell you first?")
	}
	return questions
}

func frameworkQuestions(why Why) []string {
	lens := "From whose point of view is this so, and who would put the question differently?"
	if why.Framing != "" {
		lens = fmt.Sprintf("You see it as \"%s\". What does that leave out, and who would see it differently?", why.Framing)
	}
	return []string{lens, "Which possibility is not among the alternatives at all?", "What evidence could never reach the sources that you read?"}
}
