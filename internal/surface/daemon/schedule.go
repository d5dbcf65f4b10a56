package daemon

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/backoff"
)

const (
	lookEvery   = time.Second            // for changes by other processes
	lookRest    = 100 * time.Millisecond // between looks, so that one covers many syncs
	pollsAtOnce = 4                      // polls at a time,
	patience    = 2 * time.Second        // not counting those that have taken this long
	longSleep   = time.Minute            // between looks, after which connections are taken for dead
	burst       = 100                    // items, after which there is memory worth giving back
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
// and its scheduled sources; the others send it events.
type schedule struct {
	mind    library
	log     *slog.Logger
	changes *Changes
	tally   *tally
	store   trouble

	sources map[string]*scheduledSource
	queue   []*scheduledSource   // the scheduled sources, soonest first
	running map[string]time.Time // since when, by name, which outlasts a scheduled source
	version string
	stale   bool      // the scheduled sources may differ from the store
	news    bool      // a sync has stored something since the last look
	looked  time.Time // by the Mind's clock, which runs on while the machine sleeps
	read    int       // items since the last rest

	events  chan func()
	workers sync.WaitGroup
}

func newSchedule(mind library, log *slog.Logger, changes *Changes, tally *tally) *schedule {
	return &schedule{
		mind: mind, log: log, changes: changes, tally: tally, store: trouble{log: log, what: "reading the store"},
		sources: map[string]*scheduledSource{}, running: map[string]time.Time{}, stale: true, events: make(chan func()),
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

// look brings the scheduled sources in line with the store.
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
		due, scheduled := source.NextRead()
		if !scheduled {
			continue
		}
		p := s.sources[source.Name]
		if p == nil {
			p = s.open(ctx, source)
		}
		p.due, p.dueKnown = due, true
		s.queue = append(s.queue, p)
	}
	slices.SortStableFunc(s.queue, func(a, b *scheduledSource) int { return a.due.Compare(b.due) })
	s.stale = false
	return nil
}

// keepOnly empties the queue, and closes each scheduled source that is not for one of these sources as it now is.
func (s *schedule) keepOnly(sources []app.Source) {
	kept := make(map[string]*scheduledSource, len(sources))
	for _, source := range sources {
		if p := s.sources[source.Name]; p != nil && p.isFor(source) {
			kept[source.Name] = p
		}
	}
	for name, p := range s.sources {
		if kept[name] == nil {
			p.close()
		}
	}
	s.sources, s.queue = kept, nil
}

// dispatch starts the syncs that can start, and reports whether another should not wait for lookEvery.
func (s *schedule) dispatch(ctx context.Context) (soon bool) {
	now, free := s.mind.Now(), pollsAtOnce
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

// retries are for a watcher that has failed, and for failures that the store could not record.
var retries = backoff.Policy{First: time.Second, Longest: 5 * time.Minute}

// steadyWatch is how long a watcher must last to start its back-off afresh.
const steadyWatch = time.Minute

// A scheduledSource is the daemon's hold on one source that is neither paused nor gone.
type scheduledSource struct {
	name  string
	place string
	brisk bool // its interval is so short that a second late would matter
	ctx   context.Context
	close context.CancelFunc

	due       time.Time
	dueKnown  bool // false from a sync until the next look
	changed   bool // since the last sync began
	restUntil time.Time
	backOff   time.Duration // after failures that the store could not record
	reading   trouble
}

func (s *schedule) open(ctx context.Context, from app.Source) *scheduledSource {
	p := &scheduledSource{name: from.Name, place: from.Location, reading: trouble{log: s.log.With("source", from.Name), what: "reading"}}
	p.ctx, p.close = context.WithCancel(ctx)
	every, err := time.ParseDuration(from.Every)
	p.brisk = err == nil && every < 10*lookEvery
	s.sources[p.name] = p
	s.workers.Go(func() { s.watch(p) })
	return p
}

// isFor is false too for a source that was added afresh, perhaps with another password, which clears its Due.
func (p *scheduledSource) isFor(now app.Source) bool {
	due, scheduled := now.NextRead()
	afresh := due.IsZero() && !p.due.IsZero()
	return scheduled && !afresh && now.Location == p.place
}

func (s *schedule) start(ctx context.Context, p *scheduledSource) {
	p.changed, s.running[p.name] = false, time.Now()
	s.workers.Go(func() {
		var synced app.Synced
		err := safely(func() (err error) {
			synced, err = s.mind.SyncSource(p.ctx, p.name)
			return err
		})
		s.send(ctx, func() { s.finish(p, synced, err) })
	})
}

func (s *schedule) finish(p *scheduledSource, synced app.Synced, err error) {
	delete(s.running, p.name)
	s.stale, p.dueKnown = true, false
	s.news = logRead(p.reading.log, synced) || s.news
	s.read += synced.Added + synced.Updated
	if p.ctx.Err() != nil {
		return
	}
	if err != nil {
		p.changed, p.backOff = true, retries.Next(p.backOff) // whatever prompted it is still unread
	} else {
		p.backOff = 0
	}
	p.restUntil = time.Now().Add(max(p.backOff, lookRest/2))
	if err == nil && synced.Failure != "" {
		err = errors.New(synced.Failure)
	}
	p.reading.note(err)
	if s.tally.syncs.Add(1); err != nil {
		s.tally.failedSyncs.Add(1)
	}
}

// logRead logs a read if it found anything, and says whether it did.
func logRead(log *slog.Logger, s app.Synced) (news bool) {
	if news = s.Added+s.Updated+s.Failed > 0; news {
		log.Info("read", "added", s.Added, "updated", s.Updated, "unreadable", s.Failed, "trips", s.Trips)
	}
	return news
}

// watch keeps a source's watcher running, if it has one.
func (s *schedule) watch(p *scheduledSource) {
	watching := trouble{log: p.reading.log, what: "watching"}
	changed := func() { s.send(p.ctx, func() { p.changed = true }) }
	for backOff := time.Duration(0); p.ctx.Err() == nil; wait(p.ctx, backOff, nil) {
		var connected atomic.Bool
		began := time.Now()
		err := safely(func() error {
			return s.mind.WatchSource(p.ctx, p.name, func() {
				if !connected.Swap(true) {
					s.send(p.ctx, func() { watching.note(nil) })
				}
				changed()
			})
		})
		if errors.Is(err, errors.ErrUnsupported) || p.ctx.Err() != nil {
			return
		}
		s.send(p.ctx, func() { watching.note(err) })
		if connected.Load() && time.Since(began) >= steadyWatch {
			backOff = 0
		}
		backOff = retries.Next(backOff)
	}
}
