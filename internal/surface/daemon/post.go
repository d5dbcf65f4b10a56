package daemon

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

const (
	firstBackOff   = time.Second
	longestBackOff = 5 * time.Minute
	steadyWatch    = time.Minute // a watcher that lasted this long starts its back-off afresh
)

// A post is the daemon's hold on one source that is neither paused nor gone.
type post struct {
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

func (s *schedule) open(ctx context.Context, from app.Source) *post {
	p := &post{name: from.Name, place: from.Location, reading: trouble{log: s.log.With("source", from.Name), what: "reading"}}
	p.ctx, p.close = context.WithCancel(ctx)
	every, err := time.ParseDuration(from.Every)
	p.brisk = err == nil && every < 10*lookEvery
	s.posts[p.name] = p
	s.workers.Go(func() { s.watch(p) })
	return p
}

// isFor is false too for a source that was added afresh, perhaps with another password, which clears its Due.
func (p *post) isFor(now app.Source) bool {
	afresh := now.Due.IsZero() && !p.due.IsZero()
	return !now.Paused && !now.Gone && !afresh && now.Location == p.place
}

func longer(backOff time.Duration) time.Duration {
	return min(max(2*backOff, firstBackOff), longestBackOff)
}

func (s *schedule) start(ctx context.Context, p *post) {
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

func (s *schedule) finish(p *post, synced app.Synced, err error) {
	delete(s.running, p.name)
	s.stale, p.dueKnown = true, false
	s.news = logRead(p.reading.log, synced) || s.news
	s.read += synced.Added + synced.Updated
	if p.ctx.Err() != nil {
		return
	}
	if err != nil {
		p.changed, p.backOff = true, longer(p.backOff) // whatever prompted it is still unread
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
func (s *schedule) watch(p *post) {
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
		backOff = longer(backOff)
	}
}
