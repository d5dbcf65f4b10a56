package localjudge

import (
	"cmp"
	"context"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
)

const (
	mostOutcomesRead = 6
	clearLead        = 2 // in log-odds, of one outcome over the next
)

// explain finds which of a challenge's sentences decides it, and which outcome that points to.
func explain(ctx context.Context, models Models, e mind.Entry, v *mind.Verdict) error {
	if sentences := v.Found.Sentences; len(sentences) > 1 && !v.Found.NearMiss {
		pairs := make([]meaning.Pair, len(sentences))
		for i, sentence := range sentences {
			pairs[i] = meaning.Pair{Premise: premise(v.Title, sentence), Hypothesis: lasting(e)}
		}
		odds, err := models.Entail(ctx, pairs)
		if err != nil {
			return err
		}
		// A subject line can make both contradict, and then the first pass's choice stands.
		if order := bestFirst(odds, contradiction); contradiction(odds[order[0]])-contradiction(odds[order[1]]) >= clearLead/2 {
			v.Quote = sentences[order[0]]
		}
	}
	var err error
	v.PointsTo, err = outcomeOf(ctx, models, premise(v.Title, v.Quote), e)
	return err
}

// outcomeOf returns the alternative or trigger that follows from a premise, or fits it clearly
// better than the others do. To name none is better than to name the wrong one.
func outcomeOf(ctx context.Context, models Models, premise string, e mind.Entry) (string, error) {
	var pairs []meaning.Pair
	for _, outcome := range e.Outcomes() {
		pairs = append(pairs, meaning.Pair{Premise: premise, Hypothesis: outcome})
	}
	odds, err := models.Entail(ctx, pairs[:min(len(pairs), mostOutcomesRead)])
	if len(odds) < 2 || err != nil {
		return "", err
	}
	order := bestFirst(odds, entailment)
	best, next := odds[order[0]], odds[order[1]]
	if entailment(best) > 0 || best.Entails > best.Contradicts && entailment(best)-entailment(next) >= clearLead {
		return pairs[order[0]].Hypothesis, nil
	}
	return "", nil
}

// bestFirst returns the positions of all, in falling order of a measure.
func bestFirst[T any](all []T, measure func(T) float64) []int {
	order := make([]int, len(all))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(measure(all[b]), measure(all[a])) })
	return order
}
