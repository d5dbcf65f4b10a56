// Command recall times recall beside a plain FTS5 query over the same invented
// mail, in one process. It exits with 1 if recall's p95 is not under a tenth.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/bench/internal/ask"
	"github.com/mindful-harness/mindful-harness/bench/internal/keyword"
	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
)

const limit = 10

const seed = 1

func main() {
	r := rig.Rig{InProcess: true}
	items := flag.Int("items", 100_000, "how many messages to search")
	count := flag.Int("queries", 200, "how many questions to ask")
	flag.StringVar(&r.Dir, "keep", "", "keep the stores in this `folder`, and reuse them")
	flag.Parse()
	r.Main(func(ctx context.Context) error { return run(ctx, r.Dir, max(*items, 1), max(*count, 1)) })
}

func run(ctx context.Context, dir string, items, count int) error {
	base := filepath.Join(dir, fmt.Sprint(items))
	a, err := app.Open(ctx, app.Options{State: base + ".db", Actor: mind.Human})
	if err != nil {
		return err
	}
	defer a.Close()
	if err := fill(ctx, a, base+".mbox", items); err != nil {
		return err
	}
	plain, err := keyword.Open(ctx, base+"-fts5.db", func(yield func(string) bool) {
		for _, m := range ask.Messages(seed, items) {
			if !yield(m.Author + "\n" + m.Subject + "\n" + m.Text) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	defer plain.Close()
	asked := ask.Questions(seed, items, count)
	ours, err := measure("recall", asked, func(q ask.Question) (bool, error) {
		results, err := a.Recall(ctx, q.Text, limit)
		return slices.ContainsFunc(results, func(r app.Result) bool { return r.ExternalID == q.ID }), err
	})
	if err != nil {
		return err
	}
	theirs, err := measure("FTS5", asked, func(q ask.Question) (bool, error) {
		positions, err := plain.Search(ctx, q.Text, limit)
		return slices.Contains(positions, q.Position), err
	})
	if err != nil {
		return err
	}
	fmt.Printf("ratio of p95: %.3f\n", ours.Seconds()/theirs.Seconds())
	if ours*10 >= theirs {
		return errors.New("missed: recall's p95 is not under a tenth of FTS5's")
	}
	return nil
}

func fill(ctx context.Context, a *app.App, mbox string, items int) error {
	if status, err := a.Status(ctx); err != nil || status.Counts["items"] == items {
		return err
	}
	if _, err := corpus.WriteFile(mbox, corpus.Mbox, seed, corpus.Size{Messages: items}); err != nil {
		return err
	}
	read, err := a.Ingest(ctx, app.Ingestion{Paths: []string{mbox}})
	if err == nil && read.Failed > 0 {
		return errors.New(read.Errors[0])
	}
	return err
}

// measure asks each question once, and prints the times and how often its message was found.
func measure(name string, asked []ask.Question, finds func(ask.Question) (bool, error)) (p95 time.Duration, err error) {
	var times []time.Duration
	hits := 0
	for _, q := range asked {
		start := time.Now()
		found, err := finds(q)
		if err != nil {
			return 0, err
		}
		if times = append(times, time.Since(start)); found {
			hits++
		}
	}
	slices.Sort(times)
	p95 = times[len(times)*95/100]
	fmt.Printf("%-6s  median %6.1f ms  p95 %6.1f ms  message in the first %d: %d of %d\n",
		name, 1000*times[len(times)/2].Seconds(), 1000*p95.Seconds(), limit, hits, len(asked))
	return p95, nil
}
