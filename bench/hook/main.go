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
	"os/signal"
	"path/filepath"
	"runtime"

	"github.com/mindful-harness/mindful-harness/internal/corpus"
	"github.com/mindful-harness/mindful-harness/internal/measure"
)

const mostRatio = 2

// A bench is one run of the benchmark.
type bench struct {
	items, projects, runs int
	from, dir, binary     string
	conversation, missed  bool
}

func main() {
	var b bench
	flag.IntVar(&b.items, "items", 100_000, "items in the Mind")
	flag.StringVar(&b.from, "from", "", "start from a copy of this `store`, and not from invented items")
	flag.IntVar(&b.projects, "projects", 20, "projects, with 50 entries each, from 1 to 100")
	flag.IntVar(&b.runs, "runs", 31, "timed runs of each event")
	flag.StringVar(&b.dir, "keep", "", "work in this new `folder` and keep it")
	flag.BoolVar(&b.conversation, "conversation", false, "turn conversation signals on, with a full window of turns")
	flag.Parse()
	if flag.NArg() > 0 || b.items < 1 || b.runs < 1 || b.projects < 1 || b.projects > 100 {
		flag.Usage()
		os.Exit(2)
	}
	if err := b.run(); err != nil {
		fmt.Fprintln(os.Stderr, "hook:", err)
		os.Exit(1)
	}
}

func (b *bench) state() string        { return filepath.Join(b.dir, "mind.db") }
func (b *bench) project(n int) string { return filepath.Join(b.dir, fmt.Sprint("project", n)) }

func (b *bench) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, b.binary, args...)
	cmd.Env = append(os.Environ(), "HOME="+b.dir, "USERPROFILE="+b.dir, "MINDFUL_HARNESS_STATE="+b.state())
	return cmd
}

func (b *bench) run() (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if b.dir == "" {
		if b.dir, err = os.MkdirTemp("", "mindful-hook-"); err != nil {
			return err
		}
		defer os.RemoveAll(b.dir)
	}
	if b.binary, err = measure.Build(ctx, b.dir); err != nil {
		return err
	}
	if b.dir, err = filepath.EvalSymlinks(b.dir); err != nil { // a project is known by its real path
		return err
	}
	if err := b.prepare(ctx); err != nil {
		return err
	}
	fmt.Printf("%s, %s/%s, %d cores; %d entries in %d projects; medians of %d runs, in ms\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), entriesEach*b.projects, b.projects, b.runs)
	if err := b.compare(ctx, "At rest"); err != nil {
		return err
	}
	if err := b.duringIngest(ctx); err != nil {
		return err
	}
	if b.missed {
		return errors.New("a target was missed")
	}
	return nil
}

func (b *bench) duringIngest(ctx context.Context) error {
	mbox := filepath.Join(b.dir, "more.mbox")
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
	<-ended
	return err
}
