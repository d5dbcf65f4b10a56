package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app/jobs"
	"github.com/mindful-harness/mindful-harness/internal/core/backoff"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// Synced says what one read of a source did.
type Synced struct {
	Source  string    `json:"source"`
	Failure string    `json:"failure,omitempty"` // why the source could not be read to its end
	Skipped []Skipped `json:"skipped,omitempty"` // now or earlier
	Backlog int       `json:"backlog,omitempty"`
	Ingested
}

type openSource struct {
	storedSource
	source.Reader
	cursor json.RawMessage
}

func (a *App) open(ctx context.Context, name string) (openSource, error) {
	if err := a.caller.Needs(ManageSources); err != nil {
		return openSource{}, err
	}
	return read(ctx, a, func(tx *store.Tx) (s openSource, err error) {
		if s.storedSource, err = a.usableSource(tx, name); err != nil {
			return s, err
		}
		cursor, err := cursorRecords.Get(tx, strings.ToLower(name))
		if err != nil {
			return s, err
		}
		if cursor != nil {
			s.cursor = *cursor
		}
		s.Reader, err = source.Open(s.Spec, source.Surroundings{Now: a.now})
		return s, err
	})
}

// TestSource reaches a source and says what is there. It stores no item, but a failure counts as one.
func (a *App) TestSource(ctx context.Context, name string) (string, error) {
	s, err := a.open(ctx, name)
	if err != nil {
		return "", err
	}
	found, failure := s.Test(ctx)
	if failure != nil && ctx.Err() == nil {
		return "", errors.Join(failure, a.noteRead(ctx, s.Spec, failure, "", s.Health))
	}
	return found, failure
}

// WatchSource calls changed whenever a source may have something new, until ctx ends or the watch fails.
func (a *App) WatchSource(ctx context.Context, name string, changed func()) error {
	if err := a.caller.Needs(RunServer); err != nil {
		return err
	}
	s, err := a.open(ctx, name)
	if err != nil {
		return err
	}
	if watcher, ok := s.Reader.(source.Watcher); ok {
		return watcher.Watch(ctx, changed)
	}
	return errors.ErrUnsupported
}

func (a *App) syncSource(ctx context.Context, name string) (Synced, error) {
	s, err := a.open(ctx, name)
	synced := Synced{Source: s.Name, Ingested: NothingIngested()}
	if err != nil || s.Gone || a.now().Before(s.NotBefore) {
		synced.Failure = s.Cause
		return synced, err
	}
	r := &sourceRead{App: a, eventsGiven: map[string]bool{}, openSource: s, skips: newSkipList(s.storedSource), backlog: s.Backlog}
	if synced.Ingested, err = r.ingest(ctx); err == nil && r.whole && r.failure == nil {
		err = r.cancelDeleted(ctx, &synced.Ingested)
	}
	if err == nil && r.closing != nil {
		err = a.store.Write(ctx, a.now(), func(tx *store.Tx) error { return r.saveCursor(tx, r.closing) })
	}
	if err != nil {
		return synced, err
	}
	// A feed or calendar is one document, so if nothing in it can be read, the source cannot.
	if r.failure == nil && synced.Failed > 0 && synced.LastItem == 0 && s.IsFetched() {
		r.failure, synced.Errors = errors.New(synced.Errors[0]), synced.Errors[1:]
	}
	if r.failure != nil {
		synced.Failure = causeOf(r.failure)
	}
	synced.Skipped, synced.Backlog = r.skips.all(), r.backlog
	return synced, a.noteRead(ctx, s.Spec, r.failure, r.moved, Health{Skipped: synced.Skipped, Backlog: r.backlog})
}

func causeOf(failure error) string { return display.Short(secret.Mask(failure.Error()), 400) }

const (
	firstRetry  = 30 * time.Second
	latestRetry = time.Hour
)

func (a *App) noteRead(ctx context.Context, was source.Spec, failure error, moved string, gaps Health) error {
	_, err := a.changeSource(ctx, was.Name, func(tx *store.Tx, s *storedSource) error {
		if s.Location != was.Location || s.PublicOnly != was.PublicOnly {
			return nil // another source has taken the name meanwhile, and a move must not re-aim it
		}
		if s.Skipped, s.Backlog = gaps.Skipped, gaps.Backlog; failure == nil {
			if s.Health = (Health{Paused: s.Paused, LastRead: tx.Now, Due: tx.Now.Add(s.Every), Skipped: s.Skipped, Backlog: s.Backlog}); moved != "" {
				s.Location = moved
			}
			return s.put(tx)
		}
		if s.Failures++; s.Failures == 1 {
			s.BrokenSince = tx.Now
		}
		wait := backoff.Policy{First: min(firstRetry, s.Every), Longest: max(latestRetry, s.Every)}.After(s.Failures)
		if delay, ok := errors.AsType[source.Delay](failure); ok {
			s.Gone, s.NotBefore, wait = delay.Gone, tx.Now.Add(delay.For), max(wait, delay.For)
		}
		s.Cause, s.Due = causeOf(failure), tx.Now.Add(wait)
		return s.put(tx)
	})
	return err
}

// A sourceRead is one read in progress.
type sourceRead struct {
	*App
	openSource
	eventsGiven map[string]bool // by identity
	// unread has the identities of the events that could not be read, and "" if anything else could not.
	unread sync.Map
	skips  *skipList

	// These are settled once the steps have ended.
	failure error
	backlog int
	whole   bool
	moved   string
	closing json.RawMessage
}

func (r *sourceRead) steps(ctx context.Context) <-chan source.Step {
	steps := make(chan source.Step)
	go func() {
		defer close(steps)
		defer func() {
			if cause := recover(); cause != nil {
				r.failure = fault.Failed(fmt.Sprintf("the reader failed with a %T", cause), "please report this as a bug")
			}
		}()
		r.failure = r.Read(ctx, r.cursor, func(step source.Step) bool {
			if r.whole = r.whole || step.Whole; step.Moved != "" {
				r.moved = step.Moved
			}
			if step.Backlog != nil {
				r.backlog = *step.Backlog
			}
			r.skips.open(step.File)
			if step.Whole { // its cursor must wait for the deletions, or a kill would lose them
				r.closing, step.Cursor = step.Cursor, nil
			}
			select {
			case steps <- step:
				return true
			case <-ctx.Done():
				return false
			}
		})
	}()
	return steps
}

// ingest stores the steps. Most reads find nothing new, and those never start an ingest.
func (r *sourceRead) ingest(ctx context.Context) (Ingested, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	steps, cursor := r.steps(ctx), r.cursor
	for step := range steps {
		if step.Cursor != nil {
			cursor = step.Cursor
		}
		if step.Part != nil {
			step.Cursor = cursor
			return r.runIngest(ctx, ingestOptions{streaming: true, eventsGiven: r.eventsGiven}, func(yield func(work) bool) {
				for more := true; more && yield(r.workFor(step)); {
					step, more = <-steps
				}
			})
		}
	}
	if ctx.Err() != nil || string(cursor) == string(r.cursor) {
		return NothingIngested(), ctx.Err()
	}
	return write(ctx, r.App, func(tx *store.Tx) (Ingested, error) { return NothingIngested(), r.saveCursor(tx, cursor) })
}

func (r *sourceRead) workFor(step source.Step) work {
	w := work{parse: func() format.Result { return format.Result{} }}
	if step.Part != nil {
		w.size, w.parse = step.Part.Size, func() format.Result {
			result := step.Part.Parse()
			if r.skips.note(step, result); result.Err != nil {
				r.unread.Store(result.Unread, true)
			}
			return result
		}
	}
	if step.Cursor != nil {
		w.mark = func(tx *store.Tx) error { return r.saveCursor(tx, step.Cursor) }
	}
	return w
}

// saveCursor fails if the source has been removed meanwhile, which ends the read.
func (r *sourceRead) saveCursor(tx *store.Tx, cursor json.RawMessage) error {
	s, err := findSource(tx, r.Name)
	if skipped := r.skips.all(); err == nil && !slices.Equal(skipped, s.Skipped) {
		s.Skipped = skipped
		err = s.put(tx)
	}
	if err != nil {
		return err
	}
	return cursorRecords.Put(tx, store.Tag{ID: strings.ToLower(r.Name)}, cursor)
}

// SyncSource reads what is new in a source, on PostgreSQL after any other process that is reading it.
// The source's own failure is in the result, and the error is for the store's.
func (a *App) SyncSource(ctx context.Context, name string) (Synced, error) {
	return a.syncAlone(ctx, name, true)
}

// ReadNow is SyncSource for a person who asks, so it tries even a source that has been told to wait or is said to be gone.
func (a *App) ReadNow(ctx context.Context, name string) (Synced, error) {
	_, err := a.changeSource(ctx, name, func(tx *store.Tx, s *storedSource) error {
		if !s.Gone && s.NotBefore.IsZero() {
			return nil
		}
		s.Gone, s.NotBefore, s.Due = false, time.Time{}, tx.Now.Add(s.Every) // or the daemon would try at once too
		return s.put(tx)
	})
	if err != nil {
		return Synced{}, err
	}
	return a.SyncSource(ctx, name)
}

func (a *App) syncAlone(ctx context.Context, name string, wait bool) (Synced, error) {
	lock, err := a.store.LockSource(ctx, strings.ToLower(name), wait)
	if err != nil {
		return Synced{Ingested: NothingIngested()}, err
	}
	defer lock.Release()
	ctx, cancel := lock.While(ctx)
	defer cancel()
	synced, err := a.syncSource(ctx, name)
	if err != nil && lock.Lost() {
		err = jobs.ErrLockLost
	}
	return synced, err
}
