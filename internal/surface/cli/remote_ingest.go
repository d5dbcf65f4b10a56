package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
	"github.com/mindful-harness/mindful-harness/internal/surface/remote"
)

const bytesPerBatch = 4 << 20

// ingest reads the files here, has the server store their items, and then has it report on them all.
func (r *relay) ingest(ctx context.Context, paths []string) (err error) {
	if r.on("from-stdin") {
		if r.command.Stdin, err = io.ReadAll(io.LimitReader(r.stdin, remote.MostCommand)); err != nil {
			return err
		}
	}
	if len(paths) == 0 {
		return r.run(ctx, nil)
	}
	up := upload{relay: r}
	up.Ingested = app.NothingIngested()
	var finish func()
	up.update, finish = r.progress(paths)
	err = up.read(ctx, paths)
	if finish(); err == nil {
		r.command.Stored, err = json.Marshal(up.Receipt)
	}
	if err != nil {
		return stoppedAfter(up.Added, err)
	}
	return r.run(ctx, []string{"."}) // the report needs no path
}

// An upload sends items in batches.
type upload struct {
	*relay
	app.Receipt
	update  func(app.Ingested) // may be nil
	waiting []json.RawMessage
	size    int
	batches int
}

func (u *upload) read(ctx context.Context, paths []string) error {
	for _, path := range paths {
		for part := range format.Walk(path, format.Options{Source: u.text("source"), WithJunk: u.on("with-junk"), Zone: u.zone}) {
			parsed := part.Parse()
			u.Bytes += part.Progress
			for _, it := range parsed.Items {
				if err := u.add(ctx, part.Where, it); err != nil {
					return err
				}
			}
			u.Note(parsed)
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	return u.flush(ctx, u.batches == 0 && u.Failed == 0)
}

func (u *upload) add(ctx context.Context, where string, it item.Item) error {
	const envelope = 100
	encoded, err := json.Marshal(it)
	if len(encoded) > remote.MostBatch-envelope {
		err = fmt.Errorf("its text is larger than the %d MiB that a server takes; split it", remote.MostBatch>>20)
	}
	if err != nil {
		u.Note(format.Result{Err: fmt.Errorf("%s: %w", where, err)})
		return nil
	}
	if len(u.waiting) == remote.MostItems || u.size+len(encoded) > bytesPerBatch {
		if err := u.flush(ctx, false); err != nil {
			return err
		}
	}
	u.waiting, u.size = append(u.waiting, encoded), u.size+len(encoded)
	return nil
}

func (u *upload) flush(ctx context.Context, whole bool) error {
	if len(u.waiting) == 0 {
		return nil
	}
	var stored app.Receipt
	outcome, err := u.client.Ingest(ctx, remote.Batch{Where: u.command.Where, Items: u.waiting, Whole: whole, WithLLM: u.on("with-llm")})
	if err == nil {
		err = u.conclude(outcome, &stored)
	}
	if u.Include(stored); u.update != nil {
		u.update(u.Ingested)
	}
	u.waiting, u.size, u.batches = nil, 0, u.batches+1
	return err
}
