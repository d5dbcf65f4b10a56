// Command meaning times the local models on invented mail. onnx_runtime.py
// times the same inputs under ONNX Runtime.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/gomlx/compute/support"

	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
)

type inputs struct {
	Texts []string
	Pairs []meaning.Pair
}

func main() {
	name := flag.String("set", meaning.English.Name, "english or multilingual")
	texts := flag.Int("texts", 400, "how many texts to embed")
	pairs := flag.Int("pairs", 40, "how many pairs to judge")
	save := flag.String("save", "", "write the inputs to this `file`, for onnx_runtime.py")
	flag.Parse()
	set, ok := meaning.Named(*name)
	if !ok {
		log.Fatalf("there is no set named %q", *name)
	}
	in := invent(max(*texts, 1), max(*pairs, 1))
	if *save != "" {
		encoded, _ := json.Marshal(in) // only strings
		if err := os.WriteFile(*save, encoded, 0o644); err != nil {
			log.Fatal(err)
		}
	}

	ctx, models := context.Background(), meaning.Open(set)
	timed("load the embedder, and embed 1 text", func() (any, error) { return models.Embed(ctx, in.Texts[:1]) })
	timed(fmt.Sprintf("embed %d texts", len(in.Texts)), func() (any, error) { return models.Embed(ctx, in.Texts) })
	timed("load the judge, and judge 1 pair", func() (any, error) { return models.Entail(ctx, in.Pairs[:1]) })
	timed(fmt.Sprintf("judge %d pairs", len(in.Pairs)), func() (any, error) { return models.Entail(ctx, in.Pairs) })
	models.Release()
	reportMemory()
}

func timed(what string, work func() (any, error)) {
	started, used := time.Now(), support.CPUTime()
	if _, err := work(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%-36s %6.2f CPU s %6.2f s\n", what, (support.CPUTime() - used).Seconds(), time.Since(started).Seconds())
}

// reportMemory says nothing on a system other than Linux.
func reportMemory() {
	status, _ := os.ReadFile("/proc/self/status")
	for line := range strings.Lines(string(status)) {
		if size, ok := strings.CutPrefix(line, "VmHWM:"); ok {
			fmt.Println("most resident:", strings.TrimSpace(size))
		} else if size, ok := strings.CutPrefix(line, "VmRSS:"); ok {
			fmt.Println("resident after release:", strings.TrimSpace(size))
		}
	}
}

// invent gives sentences of the lengths that mail has. Only their lengths affect the time.
func invent(texts, pairs int) (in inputs) {
	words := strings.Fields(`the membership fee will increase from $25 to $30 next month, and our supplier
		says that the launch has moved to Thursday because nobody signed the contract`)
	random := rand.New(rand.NewPCG(1, 2))
	sentence := func(shortest, longest int) string {
		picked := make([]string, shortest+random.IntN(longest-shortest+1))
		for i := range picked {
			picked[i] = words[random.IntN(len(words))]
		}
		return strings.Join(picked, " ") + "."
	}
	for range texts {
		in.Texts = append(in.Texts, sentence(5, 40))
	}
	for range pairs {
		in.Pairs = append(in.Pairs, meaning.Pair{Premise: sentence(10, 70), Hypothesis: sentence(6, 14)})
	}
	return in
}
