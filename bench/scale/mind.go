package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/mindful-harness/mindful-harness/internal/corpus"
	"github.com/mindful-harness/mindful-harness/internal/measure"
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
	binary, state, mbox string
	seed                uint64
}

func (b *bench) mind(name string) mind {
	base := filepath.Join(b.dir, fmt.Sprintf("%s-seed%d", name, b.seed))
	return mind{binary: b.binary, state: base + ".db", mbox: base + ".mbox", seed: b.seed}
}

// run runs a command, and decodes its JSON into result unless that is nil.
func (m mind) run(ctx context.Context, result any, args ...string) (measure.Cost, error) {
	out, cost, err := measure.Run(exec.CommandContext(ctx, m.binary, append([]string{"--state", m.state, "--json"}, args...)...))
	if err == nil && result != nil {
		err = json.Unmarshal(out, result)
	}
	return cost, err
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
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := os.RemoveAll(m.state + suffix); err != nil {
			return cost, err
		}
	}
	for _, args := range standing {
		if _, err := m.run(ctx, nil, args...); err != nil {
			return cost, err
		}
	}
	var read struct{ Added, Trips int }
	if cost, err = m.run(ctx, &read, "ingest", m.mbox); err != nil {
		return cost, err
	}
	if read.Added != size.Messages {
		return cost, fmt.Errorf("%s has %d messages, but %d were stored", m.mbox, size.Messages, read.Added)
	}
	store, err := os.Stat(m.state)
	if err != nil {
		return cost, err
	}
	fmt.Printf("Ingest of %d messages (%.1f MB): wall %.1f s, CPU %.1f s, peak memory %d MB, store %.1f MB, %d trips\n",
		size.Messages, float64(size.Bytes)/megabyte, cost.Wall.Seconds(), cost.CPU.Seconds(),
		cost.Peak/megabyte, float64(store.Size())/megabyte, read.Trips)
	return cost, nil
}
