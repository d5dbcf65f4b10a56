package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/mindful-harness/mindful-harness/bench/internal/calls"
	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

// A server is an MCP server that holds the mail.
type server struct {
	command       func() *exec.Cmd
	count         int
	write, search calls.Call
}

// costs returns those of starting and answering once, of a write and of a search.
// A call's CPU time is its share of a process that made only such calls.
func (s server) costs(ctx context.Context) ([]measure.Cost, error) {
	_, load, err := calls.Time(ctx, s.command(), 0, s.search)
	if err != nil {
		return nil, err
	}
	costs := []measure.Cost{load}
	for _, call := range []calls.Call{s.write, s.search} {
		times, whole, err := calls.Time(ctx, s.command(), s.count, call)
		if err != nil {
			return nil, err
		}
		costs = append(costs, measure.Cost{Wall: times[0].Median(), CPU: (whole.CPU - load.CPU) / time.Duration(s.count), Peak: whole.Peak})
	}
	return costs, nil
}

func (b *bench) compareServers(ctx context.Context) error {
	fmt.Print("\n| Over MCP | Items | Wall, ms | server-memory | Ratio | CPU, ms | server-memory | Ratio | Peak, MB | server-memory |\n")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, items := range b.sizes() {
		ours, theirs, err := b.serverCosts(ctx, items)
		if err != nil {
			return err
		}
		for i, name := range []string{"Load, and answer once", "A write", "A search"} {
			us, them := ours[i], theirs[i]
			fmt.Printf("| %s | %s | %s | %s | %d | %d |\n", name, thousands(items),
				beside(us.Wall, them.Wall), beside(us.CPU, them.CPU), us.Peak/rig.Megabyte, them.Peak/rig.Megabyte)
		}
	}
	return nil
}

func (b *bench) serverCosts(ctx context.Context, items int) (ours, theirs []measure.Cost, err error) {
	graph := b.Path("%d.jsonl", items)
	queries, written := calls.WriteGraph(graph, seed, items)
	_, err = b.Run(ctx, b.state(items), nil, "agents", "allow", "--all")
	if err := errors.Join(written, err); err != nil {
		return nil, nil, err
	}
	us := func() *exec.Cmd { return b.Command(ctx, b.state(items), "mcp") }
	if ours, err = (server{us, calls.Many, calls.OurItem("peers"), queries.On("mind_recall")}).costs(ctx); err != nil {
		return nil, nil, err
	}
	them := func() *exec.Cmd { return calls.PeerOn(ctx, b.memory, graph) }
	theirs, err = server{them, calls.Few, calls.TheirWrite, queries.On("search_nodes")}.costs(ctx)
	return ours, theirs, err
}

func beside(ours, theirs time.Duration) string {
	return fmt.Sprintf("%.1f | %.0f | %.1f×", 1000*ours.Seconds(), 1000*theirs.Seconds(), theirs.Seconds()/ours.Seconds())
}
