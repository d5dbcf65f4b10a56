// Command team measures the product on PostgreSQL: the throughput of one to
// eight workers, recall and the brief among many Minds, and what idle Minds cost.
// It needs Linux's /proc, and a PostgreSQL on this machine in which it may make databases.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
)

type bench struct {
	rig.Rig
	postgres, keep          string
	minds, items, idleMinds int
	window                  time.Duration
}

var parts = map[string]func(*bench, context.Context) error{
	"workers": (*bench).workers, "spread": (*bench).spread, "single": (*bench).single, "reads": (*bench).reads, "idle": (*bench).idle,
}

func main() {
	var b bench
	flag.StringVar(&b.postgres, "postgres", "", "the server's `address`, such as postgres://postgres@127.0.0.1:5432/postgres")
	flag.StringVar(&b.keep, "keep", "", "keep the many Minds in a database of this `name`, and reuse them")
	flag.StringVar(&b.Binary, "binary", "", "measure this `program`, and build none")
	flag.IntVar(&b.minds, "minds", 100, "Minds to read from, 2 or more")
	flag.IntVar(&b.items, "items", 5000, "items in each of them, 250 or more")
	flag.IntVar(&b.idleMinds, "idle-minds", 10_000, "empty Minds to leave idle")
	flag.DurationVar(&b.window, "window", 20*time.Second, "how `long` to measure each rate")
	only := flag.String("parts", "workers,spread,single,reads,idle", "what to measure")
	flag.Parse()
	chosen := strings.Split(*only, ",")
	unknown := slices.ContainsFunc(chosen, func(name string) bool { return parts[name] == nil })
	if flag.NArg() > 0 || b.postgres == "" || unknown || b.minds < 2 || b.items < 250 || b.window < time.Second {
		flag.Usage()
		os.Exit(2)
	}
	b.Main(func(ctx context.Context) error { return b.run(ctx, chosen) })
}

func (b *bench) run(ctx context.Context, chosen []string) error {
	for _, name := range chosen {
		if err := parts[name](b, ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func milliseconds(d time.Duration) float64 { return 1000 * d.Seconds() }

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
