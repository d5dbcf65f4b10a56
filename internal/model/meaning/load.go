package meaning

import (
	"cmp"
	"context"
	"os"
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
