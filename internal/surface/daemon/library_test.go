package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

// A stage is a scripted library whose sources are due every hour, on synctest's clock.
type stage struct {
	t       *testing.T
	sync    func(ctx context.Context, name string) error
	watch   func(ctx context.Context, changed func()) error
	changes Changes
	logged  strings.Builder

	mu      sync.Mutex
	sources []app.Source
	version int
	slept   time.Duration
	broken  error
	syncs   map[string]int
	added   int // by each sync
	rests   int
}

func onStage(t *testing.T, play func(*stage)) {
	synctest.Test(t, func(t *testing.T) { play(&stage{t: t, syncs: map[string]int{}}) })
}

func (s *stage) begin(names ...string) {
	s.add(names...)
	var running sync.WaitGroup
	running.Go(func() {
		newSchedule(s, slog.New(slog.NewTextHandler(&s.logged, nil)), &s.changes, new(tally)).run(s.t.Context())
	})
	s.t.Cleanup(running.Wait)
}

func (s *stage) change(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.version++
	do()
}

func (s *stage) add(names ...string) {
	s.change(func() {
		for _, name := range names {
			s.sources = append(s.sources, app.Source{Name: name})
		}
	})
}

func (s *stage) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (s *stage) hasSynced(name string, want int) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if got := s.syncs[name]; got != want {
		s.t.Errorf("%s was synced %d times, want %d", name, got, want)
	}
}

func (s *stage) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Now().Add(s.slept)
}

func (s *stage) Version(context.Context) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return fmt.Sprint(s.version), s.broken
}

func (s *stage) Sources(context.Context) ([]app.Source, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.sources), s.broken
}

func (s *stage) SyncSource(ctx context.Context, name string) (app.Synced, error) {
	s.mu.Lock()
	s.syncs[name]++
	s.mu.Unlock()
	if s.sync != nil {
		if err := s.sync(ctx, name); err != nil {
			return app.Synced{}, err
		}
	}
	due := s.Now().Add(time.Hour)
	s.change(func() {
		s.sources[slices.IndexFunc(s.sources, func(x app.Source) bool { return x.Name == name })].Due = due
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	var synced app.Synced
	synced.Added = s.added
	return synced, nil
}

func (s *stage) Rest() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rests++
}

func (s *stage) WatchSource(ctx context.Context, _ string, changed func()) error {
	if s.watch == nil {
		return errors.ErrUnsupported
	}
	return s.watch(ctx, changed)
}
