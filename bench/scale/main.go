// Command scale measures whether everyday commands slow down as a Mind grows,
// and how much memory a large ingest takes. It fails if a target is missed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
)

const (
	mostRatio  = 1.5
	mostMemory = 200 * rig.Megabyte
)

// A bench is one run of the benchmark.
type bench struct {
	rig.Rig
	small, large, runs int
	mboxMB             int64
	seed               uint64
}

func main() {
	var b bench
	flag.IntVar(&b.small, "small", 100, "items in the small Mind")
	flag.IntVar(&b.large, "large", 100_000, "items in the large Mind; 0 skips the comparison")
	flag.IntVar(&b.runs, "runs", 15, "timed runs of each command on each Mind")
	flag.Int64Var(&b.mboxMB, "mbox-mb", 1000, "megabytes of mail for the memory test; 0 skips it")
	flag.Uint64Var(&b.seed, "seed", 1, "which mail to invent")
	flag.StringVar(&b.Dir, "keep", "", "work in this `folder` and keep it; a later run reuses its two Minds")
	flag.Parse()
	if flag.NArg() > 0 || b.small < 1 || b.runs < 1 || b.large < 0 || b.mboxMB < 0 {
		flag.Usage()
		os.Exit(2)
	}
	b.Main(b.run)
}

func (b *bench) run(ctx context.Context) error {
	if b.large > 0 {
		if err := b.compare(ctx); err != nil {
			return err
		}
	}
	if b.mboxMB > 0 {
		return b.memory(ctx)
	}
	return nil
}

func (b *bench) memory(ctx context.Context) error {
	m := b.mind(fmt.Sprintf("%dmb", b.mboxMB))
	cost, err := m.fill(ctx, corpus.Size{Bytes: b.mboxMB * rig.Megabyte})
	if err != nil {
		return err
	}
	if cost.Peak == 0 {
		return errors.New("this system does not report peak memory")
	}
	fmt.Printf("Peak memory under %d MB: %s\n", mostMemory/rig.Megabyte, b.Verdict(cost.Peak < mostMemory))
	return nil
}
