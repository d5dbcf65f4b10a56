package main

import (
	"context"
	"fmt"
	"os"

	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

// Every Mind holds these before it reads. Their words occur in the mail, so a
// larger Mind also has more trips and related passages.
var standing = [][]string{
	{"believe", "runway", "The budget gives 14 months of runway", "--alt", "11 months", "--alt", "18 months", "--if-number", "churn > 5%"},
	{"believe", "renewal", "The customer signs the contract renewal", "--alt", "fewer seats", "--alt", "they leave", "--if-mentions", "cancel"},
	{"believe", "launch", "The product launch keeps its schedule", "--alt", "a month late", "--alt", "next quarter"},
	{"believe", "margin", "The supplier price leaves a good margin", "--alt", "thin", "--alt", "none", "--confidence", "0.95"},
	{"decide", "payments", "Keep the payment partner", "--over", "switch", "--over", "build", "--if-number", "fee > 2.5%", "--next", "sign"},
}

// A mind is one store under test, with the mailbox that fills it.
type mind struct {
	rig         *rig.Rig
	state, mbox string
	seed        uint64
}

func (b *bench) mind(name string) mind {
	base := b.Path("%s-seed%d", name, b.seed)
	return mind{rig: &b.Rig, state: base + ".db", mbox: base + ".mbox", seed: b.seed}
}

// run runs a command, and decodes its JSON into result unless that is nil.
func (m mind) run(ctx context.Context, result any, args ...string) (measure.Cost, error) {
	return m.rig.Run(ctx, m.state, result, args...)
}

// ensure fills the Mind, unless an earlier run has.
func (m mind) ensure(ctx context.Context, items int) error {
	var status struct{ Counts struct{ Items int } }
	if _, err := m.run(ctx, &status, "status"); err != nil || status.Counts.Items == items {
		return err
	}
	_, err := m.fill(ctx, corpus.Size{Messages: items})
	return err
}

// fill makes the Mind afresh, and returns the cost of its ingest.
func (m mind) fill(ctx context.Context, least corpus.Size) (cost measure.Cost, err error) {
	size, err := corpus.WriteFile(m.mbox, corpus.Mbox, m.seed, least)
	if err != nil {
		return cost, err
	}
	if err := rig.Remove(m.state); err != nil {
		return cost, err
	}
	for _, args := range standing {
		if _, err := m.run(ctx, nil, args...); err != nil {
			return cost, err
		}
	}
	read, err := m.rig.Ingest(ctx, m.state, m.mbox, size.Messages)
	if cost = read.Cost; err != nil {
		return cost, err
	}
	store, err := os.Stat(m.state)
	if err != nil {
		return cost, err
	}
	fmt.Printf("Ingest of %d messages (%.1f MB): wall %.1f s, CPU %.1f s, peak memory %d MB, store %.1f MB, %d trips\n",
		size.Messages, float64(size.Bytes)/rig.Megabyte, cost.Wall.Seconds(), cost.CPU.Seconds(),
		cost.Peak/rig.Megabyte, float64(store.Size())/rig.Megabyte, read.Trips)
	return cost, nil
}
