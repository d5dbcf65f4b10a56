package app

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

// IngestLines stores the JSON Lines that a program has sent, as Ingest does a file of them.
func (a *App) IngestLines(ctx context.Context, lines []byte) (Ingested, error) {
	if err := a.needs(Agent, "add items"); err != nil {
		return Ingested{}, err
	}
	options := format.Options{Zone: a.now().Location()}
	if a.origin.Kind == mind.Agent {
		options.Rename = a.sourceFor // before identities are made, so that it cannot replace another's item
	}
	fed := *a
	fed.streaming = true
	return fed.runIngest(ctx, nil, func(yield func(work) bool) {
		for part := range format.Bytes("body.jsonl", lines, options) {
			parse := func() format.Result {
				result := part.Parse()
				for i := range result.Items {
					result.Items[i].Location = "" // no file holds it
				}
				return result
			}
			if !yield(work{parse: parse, size: part.Size}) {
				return
			}
		}
	})
}
