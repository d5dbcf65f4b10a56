// Command hook times each hook event against `version`, on a large Mind at rest
// and during an ingest. It fails if an event takes more than twice as long.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
)

const mostRatio = 2

// A bench is one run of the benchmark.
type bench struct {
	rig.Rig
	items, projects, runs int
	from                  string
	conversation          bool
}

func main() {
	var b bench
	flag.IntVar(&b.items, "items", 100_000, "items in the Mind")
	flag.StringVar(&b.from, "from", "", "start from a copy of this `store`, and not from invented items")
	flag.IntVar(&b.projects, "projects", 20, "projects, with 50 entries each, from 1 to 100")
	flag.IntVar(&b.runs, "runs", 31, "timed runs of each event")
	flag.StringVar(&b.Dir, "keep", "", "work in this new `folder` and keep it")
	flag.BoolVar(&b.conversation, "conversation", false, "turn conversation signals on, with a full window of turns")
	flag.Parse()
	if flag.NArg() > 0 || b.items < 1 || b.runs < 1 || b.projects < 1 || b.projects > 100 {
		flag.Usage()
		os.Exit(2)
	}
	b.Main(b.run)
}

func (b *bench) state() string        { return filepath.Join(b.Dir, "mind.db") }
func (b *bench) project(n int) string { return filepath.Join(b.Dir, fmt.Sprint("project", n)) }

func (b *bench) command(ctx context.Context, args ...string) *exec.Cmd {
	return b.Command(ctx, b.state(), args...)
}

func (b *bench) run(ctx context.Context) error {
	if err := b.prepare(ctx); err != nil {
		return err
	}
	fmt.Printf("%d entries in %d projects; medians of %d runs, in ms\n", entriesEach*b.projects, b.projects, b.runs)
	if err := b.compare(ctx, "At rest"); err != nil {
		return err
	}
	return b.duringIngest(ctx)
}

func (b *bench) duringIngest(ctx context.Context) error {
	mbox := filepath.Join(b.Dir, "more.mbox")
	if _, err := corpus.WriteFile(mbox, corpus.Mbox, 2, corpus.Size{Messages: 2000 * b.runs}); err != nil {
		return err
	}
	ingesting, cancel := context.WithCancel(ctx)
	defer cancel()
	ingest := b.command(ingesting, "ingest", mbox)
	if err := ingest.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- ingest.Wait() }()
	err := b.compare(ctx, "During an ingest")
	if len(ended) > 0 {
		return errors.Join(errors.New("the ingest ended before the timing did"), <-ended)
	}
	cancel()
	<-ended //nolint:errcheck // it was stopped on purpose
	return err
}
