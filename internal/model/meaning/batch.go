package meaning

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mindful-harness/mindful-harness/internal/model/meaning/transformer"
)

// A batch reads every weight once, so a small one wastes time, and a large one outgrows the CPU's caches.
const (
	fewestBatchTokens = 96
	mostBatchTokens   = 384
)

// inBatches runs batches side by side, and returns the results in the order of the sequences.
func inBatches[T any](ctx context.Context, sequences [][]int32, run func(context.Context, [][]int32) ([]T, error)) ([]T, error) {
	results := make([]T, len(sequences))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(transformer.Workers())
	for _, indexes := range batches(sequences, transformer.Workers()) {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			var batch [][]int32
			for _, i := range indexes {
				batch = append(batch, sequences[i])
			}
			some, err := run(ctx, batch)
			for i, result := range some {
				results[indexes[i]] = result
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return results, nil
}

// batches groups the indexes of sequences of like length, finely enough to keep the workers busy.
func batches(sequences [][]int32, workers int) (all [][]int) {
	order, total := make([]int, len(sequences)), 0
	for i, ids := range sequences {
		order[i] = i
		total += len(ids)
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(sequences[b]) - len(sequences[a]) })
	enough := min(max(total/workers, fewestBatchTokens), mostBatchTokens)
	for len(order) > 0 {
		count := 0
		for tokens := 0; tokens < enough && count < len(order); count++ {
			tokens += len(sequences[order[count]])
		}
		all, order = append(all, order[:count]), order[count:]
	}
	return all
}
