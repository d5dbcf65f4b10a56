// Command mcp times a write and a search over MCP, at rest and during an ingest,
// beside npm's @modelcontextprotocol/server-memory holding the same invented
// mail. It exits with 1 unless each of ours is 100 times faster.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/corpus"
	"github.com/mindful-harness/mindful-harness/internal/measure"
)

const (
	seed      = 1
	target    = 100
	manyCalls = 40
	fewCalls  = 5 // of those that can take seconds
)

type bench struct {
	dir, binary, memory, state string
	items                      int
}

func main() {
	var b bench
	flag.IntVar(&b.items, "items", 100_000, "how many messages each server holds")
	flag.StringVar(&b.state, "state", "", "a scratch Mind, in this `file`, that already holds them; it is written to")
	flag.StringVar(&b.memory, "memory", "mcp-server-memory", "the `program` from npm's @modelcontextprotocol/server-memory")
	flag.Parse()
	if err := b.run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context) (err error) {
	if _, err := exec.LookPath(b.memory); err != nil {
		return fmt.Errorf("%w; install it with: npm install -g @modelcontextprotocol/server-memory", err)
	}
	if b.dir, err = os.MkdirTemp("", "mcp"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if err := b.prepare(ctx); err != nil {
		return err
	}
	graph := filepath.Join(b.dir, "memory.jsonl")
	queries, err := writeGraph(graph, b.items)
	if err != nil {
		return err
	}
	atRest, err := b.ours(ctx, "rest", queries)
	if err != nil {
		return err
	}
	busy, err := b.duringIngest(ctx, queries)
	if err != nil {
		return err
	}
	server := exec.CommandContext(ctx, b.memory)
	server.Env = append(os.Environ(), "MEMORY_FILE_PATH="+graph)
	theirs, err := timeCalls(ctx, server, fewCalls, theirWrite, queries.on("search_nodes"))
	if err != nil {
		return err
	}
	return report(theirs, atRest, busy)
}

func (b *bench) prepare(ctx context.Context) (err error) {
	if b.binary, err = measure.Build(ctx, b.dir); err != nil {
		return err
	}
	if b.state == "" {
		b.state = filepath.Join(b.dir, "mind.db")
		ingest, err := b.ingest(ctx, seed, b.items)
		if err == nil {
			_, _, err = measure.Run(ingest)
		}
		if err != nil {
			return err
		}
	}
	_, _, err = measure.Run(b.command(ctx, "agents", "allow", "--all"))
	return err
}

func (b *bench) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, b.binary, append([]string{"--state", b.state}, args...)...)
	cmd.Dir, cmd.Env = b.dir, append(os.Environ(), "HOME="+b.dir)
	return cmd
}

func (b *bench) ingest(ctx context.Context, seed uint64, items int) (*exec.Cmd, error) {
	mbox := filepath.Join(b.dir, fmt.Sprint(seed, ".mbox"))
	_, err := corpus.WriteFile(mbox, corpus.Mbox, seed, corpus.Size{Messages: items})
	return b.command(ctx, "ingest", mbox), err
}

func (b *bench) ours(ctx context.Context, round string, q queries) ([]times, error) {
	quick, err := timeCalls(ctx, b.command(ctx, "mcp"), manyCalls, ourItem(round), q.on("mind_recall"))
	if err != nil {
		return nil, err
	}
	slow, err := timeCalls(ctx, b.command(ctx, "mcp"), fewCalls, ourBelief(round, q))
	return append(quick, slow...), err
}

func (b *bench) duringIngest(ctx context.Context, q queries) ([]times, error) {
	more, stop := context.WithCancel(ctx)
	defer stop()
	ingest, err := b.ingest(more, seed+1, 100_000)
	if err == nil {
		err = ingest.Start()
	}
	if err != nil {
		return nil, err
	}
	ended := make(chan error, 1)
	go func() { ended <- ingest.Wait() }()
	time.Sleep(2 * time.Second) // until it is writing
	measured, err := b.ours(ctx, "busy", q)
	if len(ended) > 0 {
		err = errors.New("the ingest ended before the calls did")
	}
	stop()
	<-ended
	return measured, err
}

func report(theirs, atRest, busy []times) (missed error) {
	fmt.Printf("%-15s %-16s %s\n%-15s %-16s %s\n", "create_entities", "server-memory", theirs[0], "search_nodes", "server-memory", theirs[1])
	against := []times{theirs[0], theirs[1], theirs[0]}
	for i, tool := range []string{"mind_ingest", "mind_recall", "mind_believe"} {
		for round, ours := range []times{atRest[i], busy[i]} {
			ratio := against[i].median().Seconds() / ours.median().Seconds()
			fmt.Printf("%-15s %-16s %s  %.0f times faster\n", tool, []string{"at rest", "during an ingest"}[round], ours, ratio)
			if ratio < target {
				missed = fmt.Errorf("missed: not every median is %d times faster", target)
			}
		}
	}
	return missed
}
