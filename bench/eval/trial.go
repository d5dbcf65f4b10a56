package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mindful-harness/mindful-harness/bench/internal/keyword"
	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

const deepest = 10 // the most results that any figure looks at

// A trial is a query with the ids that each side gave for it, best first.
type trial struct {
	query
	ours, bm25 []string
}

// A method answers each query of a group, given an empty Mind and a file of the group's items.
type method func(ctx context.Context, a *app.App, items string, queries []query) ([][]string, error)

// try answers every query of a set by a method and by BM25.
func (e *evaluation) try(ctx context.Context, s set, answer method) (trials []trial, err error) {
	for _, g := range s.groups() {
		var lines []byte
		for _, p := range g.items {
			line, _ := json.Marshal(p.asItem(e.keepSpeaker)) // strings always encode
			lines = append(append(lines, line...), '\n')
		}
		items := filepath.Join(e.scratch, "items.jsonl")
		if err := os.WriteFile(items, lines, 0o600); err != nil {
			return nil, err
		}
		ours, err := e.inNewMind(ctx, answer, items, g.queries)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		bm25, err := baseline(ctx, g)
		if err != nil {
			return nil, err
		}
		for i, q := range g.queries {
			trials = append(trials, trial{q, ours[i], bm25[i]})
		}
	}
	return trials, nil
}

func (e *evaluation) inNewMind(ctx context.Context, answer method, items string, queries []query) ([][]string, error) {
	dir, err := os.MkdirTemp(e.scratch, "mind")
	if err != nil {
		return nil, err
	}
	a, err := app.Open(ctx, app.Options{
		State: cmp.Or(e.state, filepath.Join(dir, "mind.db")), Mind: "eval-" + rand.Text(), Actor: mind.Human, WordsOnly: !e.meaning,
	})
	if err != nil {
		return nil, err
	}
	defer a.Close()
	if e.meaning {
		if err := checkModels(ctx, a); err != nil {
			return nil, err
		}
	}
	return answer(ctx, a, items, queries)
}

// ingest reads the files that match a pattern, and fails if anything is lost.
func ingest(ctx context.Context, a *app.App, pattern string) error {
	paths, err := filepath.Glob(pattern)
	if err != nil {
		return err
	}
	read, err := a.Ingest(ctx, app.Ingestion{Paths: paths})
	if err == nil && read.Failed > 0 {
		return errors.New(read.Errors[0])
	}
	return err
}

func baseline(ctx context.Context, g set) ([][]string, error) {
	index, err := keyword.Open(ctx, ":memory:", func(yield func(string) bool) {
		for _, p := range g.items {
			if !yield(p.Text) {
				return
			}
		}
	})
	if err != nil {
		return nil, err
	}
	defer index.Close()
	found := make([][]string, len(g.queries))
	for i, q := range g.queries {
		if len(q.Relevant) == 0 {
			continue
		}
		positions, err := index.Search(ctx, q.Text, deepest)
		if err != nil {
			return nil, err
		}
		for _, position := range positions {
			found[i] = append(found[i], g.items[position].ID)
		}
	}
	return found, nil
}

// A figure is a mean recall on both sides.
type figure struct {
	queries    int
	ours, bm25 float64
}

func (f figure) String() string { return fmt.Sprintf("%.3f | %.3f", f.ours, f.bm25) }

// recallAt averages the share of the wanted items that are among the first k,
// over the queries that want any.
func recallAt(k int, trials []trial, wanted func(query) []string) (f figure) {
	for _, t := range trials {
		if ids := wanted(t.query); len(ids) > 0 {
			f.queries++
			f.ours += share(ids, t.ours, k)
			f.bm25 += share(ids, t.bm25, k)
		}
	}
	n := float64(max(f.queries, 1))
	return figure{f.queries, f.ours / n, f.bm25 / n}
}

func share(wanted, found []string, k int) float64 {
	hits := 0
	for _, id := range wanted {
		if slices.Contains(found[:min(k, len(found))], id) {
			hits++
		}
	}
	return float64(hits) / float64(len(wanted))
}

func relevant(q query) []string { return q.Relevant }

func heldOut(q query) []string {
	if q.tuning {
		return nil
	}
	return q.Relevant
}
