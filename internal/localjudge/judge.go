package localjudge

import (
	"context"
	"math"

	"github.com/mindful-harness/mindful-harness/internal/meaning"
	"github.com/mindful-harness/mindful-harness/internal/mind"
)

// A Case is a pair to judge, with its entry.
type Case struct {
	Entry mind.Entry
	Pair  mind.Verdict
}

// Judge has the entailment model, which is called name, read each case.
func Judge(ctx context.Context, models Models, name string, cases []Case) ([]mind.Verdict, error) {
	var pairs []meaning.Pair
	for _, c := range cases {
		pairs = append(pairs, meaning.Pair{Premise: subject(c.Pair.Title) + ". " + forModel(c.Pair.Quote), Hypothesis: c.Entry.Value})
	}
	odds, err := models.Entail(ctx, pairs)
	if err != nil {
		return nil, err
	}
	verdicts := make([]mind.Verdict, len(cases))
	for i, c := range cases {
		v := c.Pair
		v.Stage, v.Judge, v.Score = mind.JudgedLocally, mind.LocalJudge(name), fitted().Verdict.Chance([]float64{logit(v.Likelihood), logit(math.Exp(odds[i].Contradicts))})
		if v.Score >= fitted().AlertAt {
			v.Label = mind.Challenged
		}
		verdicts[i] = v
	}
	return verdicts, nil
}
