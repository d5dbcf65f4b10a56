package meaning

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/model/meaning/tokenizer"
	"github.com/mindful-harness/mindful-harness/internal/model/meaning/transformer"
)

// A lazyModel is loaded on first use, and again after a release.
type lazyModel struct {
	model   model
	longest int

	inUse   sync.RWMutex // users read, and a release writes
	loading sync.Mutex
	loaded  *loadedModel
}

type loadedModel struct {
	tokenizer *tokenizer.Tokenizer
	network   *transformer.Model
	weights   *os.File // stays open for the word embeddings
	stamp     string   // of the weights, when they were checked
}

func (z *lazyModel) use(ctx context.Context, work func(*loadedModel) error) error {
	changed, err := z.useOnce(ctx, work)
	if changed {
		// Loading checks the file again, and says what is wrong with it.
		z.release()
		if changed, err = z.useOnce(ctx, work); changed {
			return fault.Failed(z.model.weightsFile().String()+" keeps changing", "stop whatever is writing to it")
		}
	}
	return err
}

// useOnce does no work if the weights file has changed since it was loaded.
func (z *lazyModel) useOnce(ctx context.Context, work func(*loadedModel) error) (changed bool, err error) {
	z.inUse.RLock()
	defer z.inUse.RUnlock()
	l, err := z.get(ctx)
	if err != nil {
		return false, err
	}
	if info, err := l.weights.Stat(); err == nil && z.model.weightsFile().stamp(info) == l.stamp {
		return false, work(l)
	}
	return true, nil
}

func (z *lazyModel) get(ctx context.Context) (_ *loadedModel, err error) {
	z.loading.Lock()
	defer z.loading.Unlock()
	if z.loaded == nil {
		z.loaded, err = z.model.load(ctx, z.longest)
	}
	return z.loaded, err
}

// release reports whether there was anything to release.
func (z *lazyModel) release() bool {
	z.inUse.Lock()
	defer z.inUse.Unlock()
	if z.loaded == nil {
		return false
	}
	z.loaded.close()
	z.loaded = nil
	return true
}

func (m model) load(ctx context.Context, longest int) (*loadedModel, error) {
	config, err := m.configFile().read()
	if err != nil {
		return nil, err
	}
	l := &loadedModel{}
	if l.weights, l.stamp, err = m.weightsFile().open(); err != nil {
		return nil, err
	}
	group, loading := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		l.tokenizer, err = m.loadTokenizer()
		return err
	})
	group.Go(func() (err error) {
		if l.network, err = transformer.Load(loading, config, l.weights, longest); err != nil {
			return fault.Failed("the local model "+m.name+" cannot be loaded: "+err.Error(), "run `mindful-harness meaning fetch` to check it")
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		l.close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return l, nil
}

func (m model) loadTokenizer() (*tokenizer.Tokenizer, error) {
	content, err := m.tokenizerFile().read()
	if err != nil {
		return nil, err
	}
	return tokenizer.Parse(string(content))
}

func (l *loadedModel) close() {
	if l.network != nil {
		l.network.Close()
	}
	l.weights.Close()
}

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
