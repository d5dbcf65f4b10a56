package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

func (e *evaluation) related(ctx context.Context, sets []set) error {
	fmt.Fprint(e.out, "\n| Related evidence | recall@5 | BM25 | Supporting | BM25 | Refuting | BM25 | Disturbed by mail |\n|---|--:|--:|--:|--:|--:|--:|--:|\n")
	for _, s := range sets {
		if !slices.ContainsFunc(s.queries, func(q query) bool { return len(q.Stance) > 0 }) {
			continue
		}
		if e.claims > 0 {
			s.queries = someRefuted(s.queries, e.claims)
		}
		trials, err := e.try(ctx, s, watch)
		if err != nil {
			return err
		}
		noise, err := e.disturbed(ctx, s.queries)
		if err != nil {
			return err
		}
		fmt.Fprintf(e.out, "| %s | %v | %v | %v | %s |\n", s.name, recallAt(5, trials, relevant),
			recallAt(5, trials, labelled("supports")), recallAt(5, trials, labelled("refutes")), noise)
	}
	return nil
}

// someRefuted returns up to n of the claims that a passage refutes, evenly spaced.
func someRefuted(claims []query, n int) (some []query) {
	refuted := slices.DeleteFunc(slices.Clone(claims), func(q query) bool { return len(labelled("refutes")(q)) == 0 })
	n = min(n, len(refuted))
	for i := range n {
		some = append(some, refuted[i*len(refuted)/n])
	}
	return some
}

func labelled(stance string) func(query) []string {
	return func(q query) []string {
		return slices.DeleteFunc(slices.Clone(q.Relevant), func(id string) bool { return q.Stance[id] != stance })
	}
}

// disturbed gives the share of claims that get any evidence from unrelated mail.
func (e *evaluation) disturbed(ctx context.Context, claims []query) (string, error) {
	if paths, err := filepath.Glob(e.mail); len(paths) == 0 {
		return "no mail; see -mail", err
	}
	found, err := e.inNewMind(ctx, watch, e.mail, claims)
	found = slices.DeleteFunc(found, func(ids []string) bool { return len(ids) == 0 })
	return fmt.Sprintf("%.1f%%", 100*float64(len(found))/float64(len(claims))), err
}

// watch holds each claim as a belief, reads the items, and returns the evidence that `why` gives.
func watch(ctx context.Context, a *app.App, items string, claims []query) ([][]string, error) {
	key := func(i int) string { return fmt.Sprint("c", i) }
	for i, c := range claims {
		draft := mind.Draft{Value: &c.Text, Alternatives: []string{"not so", "too early to say"}}
		if _, err := a.Hold(ctx, app.Holding{Kind: mind.Belief, Key: key(i), Draft: draft}); err != nil {
			return nil, fmt.Errorf("claim %s: %w", c.ID, err)
		}
	}
	if err := ingestAndJudge(ctx, a, items); err != nil {
		return nil, err
	}
	found := make([][]string, len(claims))
	for i := range claims {
		why, err := a.Why(ctx, key(i))
		if err != nil {
			return nil, err
		}
		for _, ev := range why.Evidence {
			found[i] = append(found[i], ev.ExternalID)
		}
	}
	return found, nil
}
