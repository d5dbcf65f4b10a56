package main

import (
	"context"
	"fmt"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

func (e *evaluation) recall(ctx context.Context, sets []set) error {
	fmt.Fprint(e.out, "\n| `recall` | Queries | recall@5 | BM25 | recall@10 | BM25 |\n|---|--:|--:|--:|--:|--:|\n")
	for _, s := range sets {
		trials, err := e.try(ctx, s, search)
		if err != nil {
			return err
		}
		row := func(name string, wanted func(query) []string) {
			five := recallAt(5, trials, wanted)
			fmt.Fprintf(e.out, "| %s | %d | %v | %v |\n", name, five.queries, five, recallAt(10, trials, wanted))
		}
		row(s.name, relevant)
		row(s.name+", held-out half", heldOut)
	}
	return nil
}

func search(ctx context.Context, a *app.App, items string, queries []query) ([][]string, error) {
	if err := ingestAndJudge(ctx, a, items); err != nil {
		return nil, err
	}
	found := make([][]string, len(queries))
	for i, q := range queries {
		if len(q.Relevant) == 0 {
			continue
		}
		results, err := a.Recall(ctx, q.Text, deepest)
		if err != nil {
			return nil, err
		}
		for _, r := range results {
			found[i] = append(found[i], r.ExternalID)
		}
	}
	return found, nil
}
