package daemon

import (
	"context"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

// Changes tells any number of subscribers that the Mind has changed, whichever process changed it.
type Changes struct {
	mu   sync.Mutex
	next chan struct{}
}

// Next returns a channel that is closed at the next change. Take it before
// reading the Mind, and no change is missed. There is nothing to release.
func (c *Changes) Next() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.next == nil {
		c.next = make(chan struct{})
	}
	return c.next
}

func (c *Changes) announce() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.next != nil {
		close(c.next)
		c.next = nil
	}
}

const watchEvery = 250 * time.Millisecond

// Watchers tell open pages of changes to their Minds, whichever process made
// them. A Mind is polled once for all its pages, and only while it has one.
type Watchers struct {
	mu    sync.Mutex
	minds map[string]map[chan struct{}]string // by Mind, the version that each watcher last heard of
}

// Watch returns a channel that tells of each later change to a's Mind, until ctx ends.
func (w *Watchers) Watch(ctx context.Context, a *app.App) <-chan struct{} {
	version, _ := a.Version(ctx) // after a failure, the first answer counts as a change
	name, changed := a.MindName(), make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.minds == nil {
		w.minds = map[string]map[chan struct{}]string{}
	}
	if w.minds[name] == nil {
		w.minds[name] = map[chan struct{}]string{}
		go w.poll(context.WithoutCancel(ctx), a)
	}
	w.minds[name][changed] = version
	context.AfterFunc(ctx, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.minds[name], changed)
	})
	return changed
}

func (w *Watchers) poll(ctx context.Context, a *app.App) {
	for range time.Tick(watchEvery) {
		if w.dropIfUnwatched(a.MindName()) {
			return
		}
		asking, cancel := context.WithTimeout(ctx, healthTimeout)
		if version, err := a.Version(asking); err == nil {
			w.tell(a.MindName(), version)
		}
		cancel()
	}
}

func (w *Watchers) dropIfUnwatched(name string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.minds[name]) > 0 {
		return false
	}
	delete(w.minds, name)
	return true
}

func (w *Watchers) tell(name, version string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for changed, heard := range w.minds[name] {
		if heard == version {
			continue
		}
		w.minds[name][changed] = version
		select {
		case changed <- struct{}{}:
		default: // it has yet to hear of the last one
		}
	}
}
