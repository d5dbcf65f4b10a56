package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

// A trial is one command, timed on both Minds.
type trial struct {
	name string
	args []string
}

var trials = []trial{
	{"believe, unseen words", believe("The quarry by the estuary stays open")},
	{"believe, one common word", believe("The quarry team stays by the estuary")},
	{"believe, two common words", believe("The team meeting about the quarry is by the estuary in July")},
	{"status", []string{"status"}},
	{"brief", []string{"brief"}},
}

// A key counts as wording, and a rare one would narrow the search, so this key is no word.
func believe(value string) []string {
	return []string{"believe", "q", value, "--alt", "it is sold for quartz", "--alt", "it closes in July"}
}

func (t trial) time(ctx context.Context, m mind) (measure.Cost, error) {
	if t.args[0] != "believe" {
		return m.run(ctx, nil, t.args...)
	}
	var held struct{ Evidence []any }
	cost, err := m.run(ctx, &held, t.args...)
	if err != nil {
		return cost, err
	}
	// Undoing it makes the next run a new belief again, which searches the store.
	if _, err = m.run(ctx, nil, "undo"); err == nil && len(held.Evidence) > 0 {
		err = fmt.Errorf("%q should match nothing, and matched %d passages", t.name, len(held.Evidence))
	}
	return cost, err
}

// medians alternates between the Minds, so that a busy machine slows both alike.
func (t trial) medians(ctx context.Context, minds [2]mind, runs int) (small, large measure.Cost, err error) {
	var costs [2][]measure.Cost
	for round := range 1 + runs {
		for _, i := range []int{round % 2, 1 - round%2} {
			cost, err := t.time(ctx, minds[i])
			if err != nil {
				return small, large, err
			}
			costs[i] = append(costs[i], cost)
		}
	}
	return measure.Median(costs[0][1:]), measure.Median(costs[1][1:]), nil // the first round warms up
}

func (b *bench) compare(ctx context.Context) error {
	var minds [2]mind
	for i, items := range []int{b.small, b.large} {
		minds[i] = b.mind(strconv.Itoa(items))
		if err := minds[i].ensure(ctx, items); err != nil {
			return err
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Median of %d, ms\twall at %d\tat %d\tratio\tCPU at %[2]d\tat %[3]d\tratio\tat most %[4]g\n", b.runs, b.small, b.large, mostRatio)
	for _, t := range trials {
		small, large, err := t.medians(ctx, minds, b.runs)
		if err != nil {
			return err
		}
		wall, cpu := ms(large.Wall)/ms(small.Wall), ms(large.CPU)/ms(small.CPU)
		fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.2f\t%.1f\t%.1f\t%.2f\t%s\n", t.name,
			ms(small.Wall), ms(large.Wall), wall, ms(small.CPU), ms(large.CPU), cpu, b.Verdict(max(wall, cpu) <= mostRatio))
	}
	return table.Flush()
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }
