// Command mcp times a write and a search over MCP, at rest and during an ingest,
// beside npm's @modelcontextprotocol/server-memory holding the same invented
// mail. It exits with 1 unless each of ours is 100 times faster.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"time"

	"github.com/mindful-harness/mindful-harness/bench/internal/calls"
	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

const (
	seed   = 1
	target = 100

	// An ingest stands back for calls that follow one another, and not for ones this far apart.
	apart     = 200 * time.Millisecond
	loneCalls = 11
)

type bench struct {
	rig.Rig
	memory, state string
	items         int
}

func main() {
	var b bench
	flag.IntVar(&b.items, "items", 100_000, "how many messages each server holds")
	flag.StringVar(&b.state, "state", "", "a scratch Mind, in this `file`, that already holds them; it is written to")
	flag.StringVar(&b.memory, "memory", calls.Peer, "the `program` from npm's @modelcontextprotocol/server-memory")
	flag.Parse()
	b.Main(b.run)
}

func (b *bench) run(ctx context.Context) error {
	if err := calls.FindPeer(b.memory); err != nil {
		return err
	}
	if err := b.prepare(ctx); err != nil {
		return err
	}
	graph := b.Path("memory.jsonl")
	queries, err := calls.WriteGraph(graph, seed, b.items)
	if err != nil {
		return err
	}
	atRest, err := b.ours(ctx, "rest", queries)
	if err != nil {
		return err
	}
	busy, err := b.duringIngest(ctx, seed+1, func() ([]calls.Times, error) { return b.ours(ctx, "busy", queries) })
	if err != nil {
		return err
	}
	lone, err := b.duringIngest(ctx, seed+2, func() ([]calls.Times, error) { return b.oneByOne(ctx, "lone", queries) })
	if err != nil {
		return err
	}
	theirs, _, err := calls.Time(ctx, calls.PeerOn(ctx, b.memory, graph), calls.Few, calls.TheirWrite, queries.On("search_nodes"))
	if err == nil {
		b.report(theirs, atRest, busy, lone)
	}
	return err
}

func (b *bench) prepare(ctx context.Context) error {
	if b.state == "" {
		b.state = b.Path("mind.db")
		ingest, err := b.ingest(ctx, seed, b.items)
		if err == nil {
			_, _, err = measure.Run(ingest)
		}
		if err != nil {
			return err
		}
	}
	_, err := b.Run(ctx, b.state, nil, "agents", "allow", "--all")
	return err
}

func (b *bench) ingest(ctx context.Context, seed uint64, items int) (*exec.Cmd, error) {
	mbox := b.Path("%d.mbox", seed)
	_, err := corpus.WriteFile(mbox, corpus.Mbox, seed, corpus.Size{Messages: items})
	return b.Command(ctx, b.state, "ingest", mbox), err
}

func (b *bench) ours(ctx context.Context, round string, q calls.Queries) ([]calls.Times, error) {
	quick, _, err := calls.Time(ctx, b.server(ctx), calls.Many, calls.OurItem(round), q.On("mind_recall"))
	if err != nil {
		return nil, err
	}
	slow, _, err := calls.Time(ctx, b.server(ctx), calls.Few, calls.OurBelief(round, q))
	return append(quick, slow...), err
}

func (b *bench) oneByOne(ctx context.Context, round string, q calls.Queries) ([]calls.Times, error) {
	times, _, err := calls.Time(ctx, b.server(ctx), loneCalls,
		calls.OurItem(round).After(apart), q.On("mind_recall").After(apart), calls.OurBelief(round, q).After(apart))
	return times, err
}

func (b *bench) server(ctx context.Context) *exec.Cmd {
	server := b.Command(ctx, b.state, "mcp")
	server.Dir = b.Dir // in no project
	return server
}

func (b *bench) duringIngest(ctx context.Context, seed uint64, timed func() ([]calls.Times, error)) ([]calls.Times, error) {
	more, stop := context.WithCancel(ctx)
	defer stop()
	ingest, err := b.ingest(more, seed, 200_000)
	if err == nil {
		err = ingest.Start()
	}
	if err != nil {
		return nil, err
	}
	ended := make(chan error, 1)
	go func() { ended <- ingest.Wait() }()
	time.Sleep(2 * time.Second) // until it is writing
	measured, err := timed()
	if len(ended) > 0 {
		err = errors.New("the ingest ended before the calls did")
	}
	stop()
	<-ended //nolint:errcheck // it was stopped on purpose
	return measured, err
}

func (b *bench) report(theirs, atRest, busy, lone []calls.Times) {
	fmt.Printf("%-15s %-16s %s\n%-15s %-16s %s\n", "create_entities", "server-memory", theirs[0], "search_nodes", "server-memory", theirs[1])
	against := []calls.Times{theirs[0], theirs[1], theirs[0]}
	for i, tool := range []string{"mind_ingest", "mind_recall", "mind_believe"} {
		for round, ours := range []calls.Times{atRest[i], busy[i], lone[i]} {
			ratio := against[i].Median().Seconds() / ours.Median().Seconds()
			fmt.Printf("%-15s %-16s %s  %.0f times faster  %s\n", tool, []string{"at rest", "during an ingest", "the same, alone"}[round], ours, ratio, b.Verdict(ratio >= target))
		}
	}
}
