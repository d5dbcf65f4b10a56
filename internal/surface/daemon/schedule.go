package daemon

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

const (
	lookEvery = time.Second            // for changes by other processes
	lookRest  = 100 * time.Millisecond // between looks, so that one covers many syncs
	crew      = 4                      // polls at a time,
	patience  = 2 * time.Second        // not counting those that have taken this long
	longSleep = time.Minute            // between looks, after which connections are taken for dead
	burst     = 100                    // items, after which there is memory worth giving back
)

// A library is the part of the App that the schedule uses.
type library interface {
	Now() time.Time
	Version(context.Context) (string, error)
	Sources(context.Context) ([]app.Source, error)
	SyncSource(ctx context.Context, name string) (app.Synced, error)
	WatchSource(ctx context.Context, name string, changed func()) error
	Rest()
}

// A schedule decides when each source is read. Only run's goroutine touches it
// and its posts; the others send it events.
type schedule struct {
	mind    library
	log     *slog.Logger
	changes *Changes
	tally   *tally
	store   trouble

	posts   map[string]*post
	queue   []*post              // the posts, soonest first
	running map[string]time.Time // since when, by name, which outlasts a post
	version string
	stale   bool      // the posts may differ from the store
	news    bool      // a sync has stored something since the last look
	looked  time.Time // by the Mind's clock, which runs on while the machine sleeps
	read    int       // items since the last rest

	events  chan func()
	workers sync.WaitGroup
}

func newSchedule(mind library, log *slog.Logger, changes *Changes, tally *tally) *schedule {
	return &schedule{
		mind: mind, log: log, changes: changes, tally: tally, store: trouble{log: log, what: "reading the store"},
		posts: map[string]*post{}, running: map[string]time.Time{}, stale: true, events: make(chan func()),
	}
}

func (s *schedule) run(ctx context.Context) {
	defer s.workers.Wait()
	timer := time.NewTimer(0)
	defer timer.Stop()
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case event := <-s.events:
			event()
		case <-timer.C:
			s.store.note(safely(func() error { return s.look(ctx) }))
			last = time.Now()
			s.rest()
		}
		gap := lookEvery
		if soon := s.dispatch(ctx); (soon || s.news) && s.store.cause == "" {
			gap = lookRest
		}
		timer.Reset(gap - time.Since(last))
	}
}

// rest gives memory back once a burst of reading is over.
func (s *schedule) rest() {
	if s.read >= burst && len(s.running) == 0 {
		s.mind.Rest()
		s.read = 0
	}
}

// send has run's goroutine call event.
func (s *schedule) send(ctx context.Context, event func()) {
	select {
	case s.events <- event:
	case <-ctx.Done():
	}
}

// look brings the posts in line with the store.
func (s *schedule) look(ctx context.Context) error {
	now := s.mind.Now()
	if !s.looked.IsZero() && now.Sub(s.looked).Abs() > longSleep {
		s.log.Info("catching up after a sleep or a change of the clock")
		s.keepOnly(nil)
		s.stale = true
	}
	s.looked, s.news = now, false
	version, err := s.mind.Version(ctx)
	if err != nil {
		return err
	}
	if version != s.version {
		s.version, s.stale = version, true
		s.changes.announce()
	}
	if !s.stale {
		return nil
	}
	sources, err := s.mind.Sources(ctx)
	if err != nil {
		return err
	}
	s.keepOnly(sources)
	for _, source := range sources {
		if source.Paused || source.Gone {
			continue
		}
		p := s.posts[source.Name]
		if p == nil {
			p = s.open(ctx, source)
		}
		p.due, p.dueKnown = source.Due, true
		s.queue = append(s.queue, p)
	}
	slices.SortStableFunc(s.queue, func(a, b *post) int { return a.due.Compare(b.due) })
	s.stale = false
	return nil
}

// keepOnly empties the queue, and closes each post that is not for one of these sources as it now is.
func (s *schedule) keepOnly(sources []app.Source) {
	kept := make(map[string]*post, len(sources))
	for _, source := range sources {
		if p := s.posts[source.Name]; p != nil && p.isFor(source) {
			kept[source.Name] = p
		}
	}
	for name, p := range s.posts {
		if kept[name] == nil {
			p.close()
		}
	}
	s.posts, s.queue = kept, nil
}

// dispatch starts the syncs that can start, and reports whether another should not wait for lookEvery.
func (s *schedule) dispatch(ctx context.Context) (soon bool) {
	now, free := s.mind.Now(), crew
	for _, since := range s.running {
		if time.Since(since) < patience {
			free--
		}
	}
	for _, p := range s.queue {
		if _, running := s.running[p.name]; running {
			continue
		}
		due := p.dueKnown && !p.due.After(now)
		// A change does not wait for a turn: there are few watchers, and each has one sync at most.
		if time.Until(p.restUntil) <= 0 && (p.changed || due && free > 0) {
			free--
			s.start(ctx, p)
		} else if time.Until(p.restUntil) < lookEvery && (p.changed || p.brisk && p.due.Sub(now) < lookEvery) {
			soon = true
		}
	}
	return soon
}
