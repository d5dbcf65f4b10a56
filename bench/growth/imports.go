package main

import (
	"context"
	"fmt"

	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

// A reading is the cost of the two ways to get the same items into a Mind.
type reading struct{ ingest, imported measure.Cost }

func (b *bench) imports(ctx context.Context) error {
	used, err := b.exportUsedMind(ctx)
	if err != nil {
		return err
	}
	for _, start := range []struct{ name, export string }{{"an empty Mind", ""}, {"a Mind in use", used}} {
		var costs [2]reading
		for i, items := range []int{b.items, 10 * b.items} {
			if costs[i], err = b.read(ctx, start.export, items); err != nil {
				return err
			}
			c := costs[i]
			wall, cpu := ratios(c.imported, c.ingest)
			fmt.Printf("%d items into %s: ingest %.2f s (CPU %.2f), import %.2f s (CPU %.2f, %d MB); ratio %.2f (CPU %.2f), at most %d: %s\n",
				items, start.name, c.ingest.Wall.Seconds(), c.ingest.CPU.Seconds(), c.imported.Wall.Seconds(), c.imported.CPU.Seconds(),
				c.imported.Peak/rig.Megabyte, wall, cpu, mostToIngest, b.Verdict(max(wall, cpu) <= mostToIngest))
		}
		wall, cpu := ratios(costs[1].imported, costs[0].imported)
		fmt.Printf("  import grows %.1f times (CPU %.1f), at most %d: %s\n", wall, cpu, mostGrowth, b.Verdict(max(wall, cpu) <= mostGrowth))
	}
	return nil
}

// exportUsedMind returns the export of a Mind that has beliefs in the mail's own words, and other mail.
func (b *bench) exportUsedMind(ctx context.Context) (string, error) {
	words := []string{"budget", "contract", "launch", "supplier", "price", "margin", "customer", "schedule", "meeting", "payment", "lease"}
	export := b.Path("used.jsonl")
	return export, b.inNewMind(ctx, func(state string) error {
		for i := range b.beliefs {
			subject, other := words[i%len(words)], words[i/len(words)%len(words)]
			args := []string{"believe", fmt.Sprint("k", i), "The " + subject + " suits the " + other, "--alt", "it slips", "--alt", "it is dropped"}
			if i%10 == 0 {
				args = append(args, "--if-mentions", "cancel "+subject)
			}
			if _, err := b.Run(ctx, state, nil, args...); err != nil {
				return err
			}
		}
		_, err := b.ingest(ctx, state, 2, b.items)
		if err == nil {
			_, err = b.Run(ctx, state, nil, "export", export)
		}
		return err
	})
}

func (b *bench) ingest(ctx context.Context, state string, seed uint64, items int) (measure.Cost, error) {
	mbox := b.Path("mail.mbox")
	if _, err := corpus.WriteFile(mbox, corpus.Mbox, seed, corpus.Size{Messages: items}); err != nil {
		return measure.Cost{}, err
	}
	read, err := b.Ingest(ctx, state, mbox, items)
	return read.Cost, err
}

// read ingests mail into one Mind, and imports the same mail into another. Both start from an export, if one is named.
func (b *bench) read(ctx context.Context, start string, items int) (r reading, err error) {
	export := b.Path("%d.jsonl", items)
	fromStart := func(use func(state string) error) error {
		return b.inNewMind(ctx, func(state string) error {
			if start != "" {
				if _, err := b.Run(ctx, state, nil, "import", start); err != nil {
					return err
				}
			}
			return use(state)
		})
	}
	err = fromStart(func(state string) (err error) {
		r.ingest, err = b.ingest(ctx, state, 1, items)
		if err == nil && start == "" { // which runs first, and has nothing but this mail
			_, err = b.Run(ctx, state, nil, "export", export)
		}
		return err
	})
	if err != nil {
		return r, err
	}
	err = fromStart(func(state string) (err error) {
		var result struct{ Added struct{ Items int } }
		r.imported, err = b.Run(ctx, state, &result, "import", export)
		if err == nil && result.Added.Items != items {
			err = fmt.Errorf("%d of %d items were imported", result.Added.Items, items)
		}
		return err
	})
	return r, err
}
