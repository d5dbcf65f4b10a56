package main

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
)

var stances = []distill.Stance{distill.Supports, distill.Challenges, distill.Unrelated}

// A pair is a claim and a passage that people have labelled.
type pair struct {
	claim, passage string
	label          distill.Stance
}

// stance prints, for each set of claims, how the model's verdicts compare with the labels.
func (e *evaluation) stance(ctx context.Context, sets []set) error {
	a, err := app.Open(ctx, app.Options{State: filepath.Join(e.scratch, "stance.db"), Actor: mind.Human})
	if err != nil {
		return err
	}
	defer a.Close()
	// The scratch Mind has caps of its own: -pairs and -max-cost are what bound this run.
	for key, value := range map[string]any{"model.daily_calls": 1_000_000, "model.daily_cost": e.maxCost} {
		if _, err := a.Configure(ctx, key, fmt.Sprint(value)); err != nil {
			return err
		}
	}
	fmt.Fprint(e.out, "\n| Stance | Label | Pairs | Said supports | Said challenges | Said unrelated | Failed | Recall | Precision |\n|---|---|--:|--:|--:|--:|--:|--:|--:|\n")
	for _, s := range sets {
		pairs := s.sample(e.pairs)
		if len(pairs) == 0 {
			continue
		}
		said, err := e.judge(ctx, a, pairs)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		e.printConfusion(s.name, pairs, said)
	}
	return nil
}

// judge gives no stance for a pair on which the model failed, and stops at three of those in a row.
func (e *evaluation) judge(ctx context.Context, a *app.App, pairs []pair) ([]distill.Stance, error) {
	said, failures := make([]distill.Stance, len(pairs)), 0
	for i, p := range pairs {
		stance, err := a.Stance(ctx, e.model, p.claim, p.passage)
		if err == nil {
			said[i], failures = stance, 0
		} else if failures++; failures == 3 {
			return nil, err
		}
	}
	return said, nil
}

func (e *evaluation) printConfusion(name string, pairs []pair, said []distill.Stance) {
	type cell struct{ label, said distill.Stance }
	cells, labelled, claimed := map[cell]int{}, map[distill.Stance]int{}, map[distill.Stance]int{}
	for i, p := range pairs {
		cells[cell{p.label, said[i]}]++
		labelled[p.label]++
		claimed[said[i]]++
	}
	for _, label := range stances {
		fmt.Fprintf(e.out, "| %s | %s | %d |", name, label, labelled[label])
		for _, stance := range append(slices.Clone(stances), "") {
			fmt.Fprintf(e.out, " %d |", cells[cell{label, stance}])
		}
		right := float64(cells[cell{label, label}])
		fmt.Fprintf(e.out, " %.2f | %.2f |\n", right/float64(max(labelled[label], 1)), right/float64(max(claimed[label], 1)))
	}
}

// sample picks up to n pairs of each label, the same ones on every run.
func (s set) sample(n int) (pairs []pair) {
	texts := map[string]string{}
	for _, p := range s.items {
		texts[p.ID] = p.Text
	}
	var all []pair
	for _, q := range s.queries {
		for _, id := range slices.Sorted(maps.Keys(q.Stance)) {
			label := distill.Supports
			if q.Stance[id] == "refutes" {
				label = distill.Challenges
			}
			all = append(all, pair{q.Text, texts[id], label})
		}
		for _, id := range q.Neutral {
			all = append(all, pair{q.Text, texts[id], distill.Unrelated})
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	taken := map[distill.Stance]int{}
	for _, p := range all {
		if taken[p.label]++; taken[p.label] <= n {
			pairs = append(pairs, p)
		}
	}
	return pairs
}
