// Command idle measures the real daemon with 200 feeds and a mailbox on
// loopback: at rest, and then over many polling rounds. It needs Linux's /proc.
//
// A round is one poll of every feed, so 1,000 rounds are 200,000 polls. Nine
// feeds in ten answer 304, and the rest send their unchanged stories again.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
)

const (
	feeds      = 200
	mostMB     = 60
	mostCPU    = 1.0 // per cent of a core
	mostGrowth = 1.1 // of the last quarter's median over the second's; the first warms up
	samples    = 100
)

type bench struct {
	rig.Rig
	rounds      int
	rest, every time.Duration
}

func main() {
	var b bench
	flag.IntVar(&b.rounds, "rounds", 1000, "polls of every feed, 100 or more")
	flag.DurationVar(&b.rest, "rest", time.Minute, "how long to measure the daemon at rest")
	flag.DurationVar(&b.every, "every", time.Minute, "each feed's interval at rest")
	flag.StringVar(&b.Binary, "binary", "", "measure this `program`, and build none")
	flag.Parse()
	if flag.NArg() > 0 || b.rounds < samples || b.rest < b.every {
		flag.Usage()
		os.Exit(2)
	}
	b.Main(b.run)
}

func (b *bench) run(ctx context.Context) error {
	w, err := newWorld(b.Dir)
	if err != nil {
		return err
	}
	defer w.close()
	d := &daemon{binary: b.Binary, dir: b.Dir}
	for _, args := range [][]string{
		{"believe", "quarry", "the quarry stays open", "--alt", "it is sold", "--alt", "it floods", "--revise-if", "the quarry closes"},
		{"source", "add", "feed", w.opml, "--every", b.every.String()},
		{"source", "add", "imap", w.mailbox, "--user", mailUser, "--password-env", passwordVariable, "--ca-file", w.certificate},
	} {
		if err := d.do(ctx, args...); err != nil {
			return err
		}
	}
	if err := d.start(ctx); err != nil {
		return err
	}
	defer d.stop()
	if err := b.atRest(ctx, d, w); err != nil {
		return err
	}
	return b.polling(ctx, d, w)
}

func (b *bench) report(met bool, format string, args ...any) {
	fmt.Printf("%s: %s\n", fmt.Sprintf(format, args...), b.Verdict(met))
}

func (b *bench) atRest(ctx context.Context, d *daemon, w *world) error {
	if err := d.await(ctx, func(s sample) bool { return s.items == feeds*stories+messages && s.up == feeds+1 }); err != nil {
		return fmt.Errorf("first read: %w", err)
	}
	first, err := d.usage()
	if err != nil {
		return err
	}
	began, polls, last := time.Now(), w.polls.Load(), first
	var sizes []float64
	for time.Since(began) < b.rest && ctx.Err() == nil {
		time.Sleep(time.Second)
		if last, err = d.usage(); err != nil {
			return err
		}
		sizes = append(sizes, last.ResidentMB)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	cpu := 100 * (last.CPU - first.CPU).Seconds() / time.Since(began).Seconds()
	fmt.Printf("At rest for %v, straight after the first read, with %d polls:\n", b.rest, w.polls.Load()-polls)
	b.report(slices.Max(sizes) < mostMB, "  resident     %.1f MB at most, %.1f at the end (target: under %d)", slices.Max(sizes), last.ResidentMB, mostMB)
	b.report(cpu < mostCPU, "  CPU          %.2f%% of a core (target: under %v%%)", cpu, mostCPU)
	return nil
}

func (b *bench) polling(ctx context.Context, d *daemon, w *world) error {
	if err := d.do(ctx, "source", "add", "feed", w.opml, "--every", "100ms"); err != nil {
		return err
	}
	began, before := time.Now(), w.rounds()
	var taken []sample
	for i := 1; i <= samples; i++ {
		if err := until(ctx, func() bool { return w.rounds()-before >= int64(i*b.rounds/samples) }); err != nil {
			return fmt.Errorf("polling: %w", err)
		}
		s, err := d.sample(ctx)
		if err != nil {
			return err
		}
		taken = append(taken, s)
	}
	fmt.Printf("Over %d rounds of %d polls, in %v; the median of each quarter:\n", b.rounds, feeds, time.Since(began).Round(time.Second))
	b.growth("resident MB", taken, func(s sample) float64 { return s.ResidentMB })
	b.growth("heap MB", taken, func(s sample) float64 { return s.heapMB })
	b.growth("goroutines", taken, func(s sample) float64 { return s.goroutines })
	last := taken[samples-1]
	b.report(last.items == feeds*stories+messages && last.up == feeds+1, "  at the end   %v items, %v sources up", last.items, last.up)
	return nil
}

func (b *bench) growth(what string, taken []sample, of func(sample) float64) {
	var medians []float64
	for quarter := range slices.Chunk(taken, samples/4) {
		var values []float64
		for _, s := range quarter {
			values = append(values, of(s))
		}
		slices.Sort(values)
		medians = append(medians, values[len(values)/2])
	}
	b.report(medians[3] <= medians[1]*mostGrowth, "  %-12s %.1f", what, medians)
}

func until(ctx context.Context, done func() bool) error {
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if time.Now().After(deadline) {
			return errors.New("gave up after two minutes")
		}
	}
	return nil
}
