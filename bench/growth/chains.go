package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

var chainCommands = [][]string{{"brief"}, {"alerts", "--json"}}

// An answer is what one command cost and printed.
type answer struct {
	measure.Cost
	bytes int
}

func (b *bench) chains(ctx context.Context) error {
	short, err := b.onChain(ctx, b.links)
	if err != nil {
		return err
	}
	long, err := b.onChain(ctx, 10*b.links)
	if err != nil {
		return err
	}
	for i, args := range chainCommands {
		for j, a := range []answer{short[i], long[i]} {
			fmt.Printf("%s on a chain of %d: %.2f s (CPU %.2f), %d bytes\n",
				strings.Join(args, " "), []int{b.links, 10 * b.links}[j], a.Wall.Seconds(), a.CPU.Seconds(), a.bytes)
		}
		wall, cpu := ratios(long[i].Cost, short[i].Cost)
		size := float64(long[i].bytes) / float64(short[i].bytes)
		fmt.Printf("  it grows %.1f times (CPU %.1f, bytes %.1f), at most %d: %s\n", wall, cpu, size, mostGrowth, b.Verdict(max(wall, cpu, size) <= mostGrowth))
	}
	return nil
}

// onChain runs each command on a chain whose root is tripped.
func (b *bench) onChain(ctx context.Context, links int) (answers []answer, err error) {
	err = b.inNewMind(ctx, func(state string) error {
		if err := b.trippedChain(ctx, state, links); err != nil {
			return err
		}
		for _, args := range chainCommands {
			var costs []measure.Cost
			var out []byte
			for range b.runs {
				printed, cost, err := measure.Run(b.Command(ctx, state, args...))
				if err != nil {
					return err
				}
				out, costs = printed, append(costs, cost)
			}
			if !bytes.Contains(out, []byte("A surcharge applies")) {
				return fmt.Errorf("%q does not tell of the trip", args)
			}
			answers = append(answers, answer{measure.Median(costs), len(out)})
		}
		return nil
	})
	return answers, err
}

func (b *bench) trippedChain(ctx context.Context, state string, links int) error {
	export := b.Path("chain.jsonl")
	if err := writeChain(export, links); err != nil {
		return err
	}
	if _, err := b.Run(ctx, state, nil, "import", export); err != nil {
		return err
	}
	for _, args := range [][]string{{"believe", "k1", "--if-mentions", "surcharge"}, {"ingest", "--source", "note", "--content", "A surcharge applies from May."}} {
		if _, err := b.Run(ctx, state, nil, args...); err != nil {
			return err
		}
	}
	return nil
}

// writeChain writes an export in which each belief rests on the one before. A command for each would take many minutes.
func writeChain(path string, links int) error {
	var file bytes.Buffer
	out, by, now := archive.NewWriter(&file), mind.Origin{Kind: mind.Human}, time.Now().Truncate(time.Second)
	for i := 1; i <= links; i++ {
		mark := mind.Mark{Seq: int64(i), At: now}
		e := mind.Entry{Key: fmt.Sprint("k", i), Kind: mind.Belief, Status: mind.Open, Revision: 1, Origin: by, Born: mark, Changed: mark, Seen: mind.Cover{Mark: mark}}
		e.Value, e.Alternatives, e.Confidence = fmt.Sprint("Step ", i, " holds"), []string{"it slips", "it is dropped"}, 0.6
		if i > 1 {
			e.RestsOn = []string{fmt.Sprint("k", i-1)}
		}
		if err := out.Write(archive.Line{Revision: &mind.Revision{Mark: mark, Action: mind.Create, Origin: by, Entry: e}}); err != nil {
			return err
		}
	}
	if err := out.Close(); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o600)
}
