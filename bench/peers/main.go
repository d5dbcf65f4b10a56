// Command peers runs the product, notmuch, npm's server-memory and a bare FTS5
// insert on the same invented mail. It prints Markdown tables, and exits with 1
// if a target for ingest is missed.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/bench/internal/calls"
	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

const (
	seed     = 1
	allParts = "floor,beliefs,notmuch,memory"
)

type bench struct {
	rig.Rig
	small, large, runs int
	parts              []string
	memory             string
	ingests            map[trial][]measure.Cost
}

func main() {
	b := bench{ingests: map[trial][]measure.Cost{}}
	flag.IntVar(&b.small, "small", 10_000, "messages in the small mailbox")
	flag.IntVar(&b.large, "large", 100_000, "messages in the large mailbox; 0 skips it")
	flag.IntVar(&b.runs, "runs", 3, "runs on the small mailbox, of all but notmuch")
	parts := flag.String("parts", allParts, "what to run beside a plain ingest")
	flag.StringVar(&b.memory, "memory", calls.Peer, "the `program` from npm's @modelcontextprotocol/server-memory")
	flag.StringVar(&b.Binary, "binary", "", "measure this `program`, and build none")
	flag.StringVar(&b.Dir, "keep", "", "work in this `folder` and keep it")
	floorOf := flag.String(floorFlag, "", "be the floor's process, on this `file`")
	flag.Parse()
	if *floorOf != "" {
		if err := insertAll(context.Background(), *floorOf); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	b.parts = strings.Split(*parts, ",")
	unknown := func(part string) bool { return part != "" && !slices.Contains(strings.Split(allParts, ","), part) }
	if flag.NArg() > 0 || b.small < 1 || b.runs < 1 || b.large != 0 && b.large <= b.small || slices.ContainsFunc(b.parts, unknown) {
		flag.Usage()
		os.Exit(2)
	}
	b.Main(b.run)
}

func (b *bench) has(part string) bool { return slices.Contains(b.parts, part) }

func (b *bench) sizes() []int {
	if b.large == 0 {
		return []int{b.small}
	}
	return []int{b.small, b.large}
}

func (b *bench) run(ctx context.Context) error {
	if _, err := exec.LookPath("notmuch"); err != nil && b.has("notmuch") {
		return fmt.Errorf("%w; install it, or leave it out of -parts", err)
	}
	if err := calls.FindPeer(b.memory); err != nil && b.has("memory") {
		return err
	}
	for _, items := range b.sizes() {
		if err := b.ingestAll(ctx, items); err != nil {
			return err
		}
	}
	b.printIngests()
	b.printTargets()
	if b.has("memory") {
		return b.compareServers(ctx)
	}
	return nil
}
