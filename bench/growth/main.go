// Command growth measures whether import, and a chain of dependencies, cost ten times
// as much at ten times the size, and import against ingest. It fails if a target is missed.
package main

import (
	"context"
	"errors"
	"flag"
	"os"

	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

const (
	// mostGrowth allows for deeper indexes and for noise. Quadratic cost would give 100.
	mostGrowth = 15
	// mostToIngest is how many times as long as an ingest an import may take.
	mostToIngest = 2
)

// A bench is one run of the benchmark.
type bench struct {
	rig.Rig
	items, beliefs, links, runs int
	postgres                    string
}

func main() {
	var b bench
	flag.IntVar(&b.items, "items", 2600, "items in the smaller import; 0 skips imports")
	flag.IntVar(&b.beliefs, "beliefs", 100, "beliefs in the Mind that is not empty")
	flag.IntVar(&b.links, "links", 2000, "entries in the shorter chain; 0 skips chains")
	flag.IntVar(&b.runs, "runs", 3, "timed runs of each command on a chain")
	flag.StringVar(&b.postgres, "postgres", "", "use new databases on the PostgreSQL server at this `address`, in place of SQLite")
	flag.Parse()
	if flag.NArg() > 0 || b.items < 0 || b.beliefs < 0 || b.links < 0 || b.runs < 1 {
		flag.Usage()
		os.Exit(2)
	}
	b.Main(b.run)
}

func (b *bench) run(ctx context.Context) error {
	if b.items > 0 {
		if err := b.imports(ctx); err != nil {
			return err
		}
	}
	if b.links > 0 {
		return b.chains(ctx)
	}
	return nil
}

// inNewMind calls use with the state of an empty Mind, which it then removes.
func (b *bench) inNewMind(ctx context.Context, use func(state string) error) (err error) {
	state := b.Path("mind.db")
	remove := func() error { return rig.Remove(state) }
	if b.postgres != "" {
		if state, remove, err = pgtest.Create(b.postgres); err != nil {
			return err
		}
	}
	if _, err = b.Run(ctx, state, nil, "status"); err == nil { // so that creating it is not timed
		err = use(state)
	}
	return errors.Join(err, remove())
}

// ratios returns how many times b's wall and CPU time a took.
func ratios(a, b measure.Cost) (wall, cpu float64) {
	return a.Wall.Seconds() / b.Wall.Seconds(), a.CPU.Seconds() / b.CPU.Seconds()
}
