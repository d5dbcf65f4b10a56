package app

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

// feeBatches returns parts that each fill a batch. Stories recur, and the last part has new versions of the first's items.
func feeBatches() (parts []work) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	const batches = 8
	for batch := range batches {
		var items []item.Item
		for i := range 40 {
			id := fmt.Sprint("m", batch%(batches-1), "-", i)
			items = append(items, item.Item{Identity: id, Digest: fmt.Sprint(id, "-", batch), ExternalID: id, Source: "email", Title: pick("", "Paybridge"),
				Text: fmt.Sprintf("%s %s is %d%%.", pick("The Paybridge", "Our card", "Paybridge's card"), pick("fee", "processing fee"), random.IntN(30))})
		}
		parts = append(parts, work{size: bytesPerBatch, parse: func() format.Result { return format.Result{Items: items} }})
	}
	return parts
}

// An ingest remembers shortlists from one batch to the next, while others may write.
func TestOneLongIngestKeepsWhatManyShortOnesDo(t *testing.T) {
	t.Parallel()
	meddle := func(a *App, batch int) {
		switch batch {
		case 2:
			for _, ev := range must(a.Why(t.Context(), "fees"))(t).Evidence[:5] {
				must(a.Judge(t.Context(), Judgement{Key: "fees", Item: ev.ExternalID, Label: mind.Unrelated, Reason: "about another fee"}))(t)
			}
		case 4:
			believe(t, a, "fees", "The card processing fee stays low", mind.Draft{})
		}
	}
	long, short := openMind(t), openMind(t)
	for _, a := range []*App{long, short} {
		believe(t, a, "fees", "The Paybridge card processing fee stays low", mind.Draft{})
	}
	var want, got []string
	for batch, part := range feeBatches() {
		must(short.runIngest(t.Context(), ingestOptions{}, slices.Values([]work{part})))(t)
		want = append(want, strings.Join(shown(t, short, "fees"), "\n"))
		meddle(short, batch)
	}
	must(long.runIngest(t.Context(), ingestOptions{progress: func(Ingested) {
		got = append(got, strings.Join(shown(t, long, "fees"), "\n"))
		meddle(long, len(got)-1)
	}}, slices.Values(feeBatches())))(t)
	for batch := range want {
		if got[batch] != want[batch] || batch > 0 && strings.Count(got[batch], "\n") < mind.ShortlistSize/2 {
			t.Fatalf("after batch %d, one ingest has:\n%s\nand many have:\n%s", batch, got[batch], want[batch])
		}
	}
}
