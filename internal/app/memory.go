package app

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// mostCaughtUp is how many entries may have changed before loading all is as quick.
const mostCaughtUp = 500

// A memory is what an App and its copies keep between transactions.
type memory struct {
	latest   atomic.Pointer[edition]
	searched atomic.Bool
	terms    termCounts
}

// An edition says for which counters a snapshot is right.
type edition struct {
	seq, rewrites int64
	*snapshot
}

// A snapshot is the present entries and their live evidence, unveiled. Its state never changes.
type snapshot struct {
	state     mind.State
	intervals mind.Intervals
	zone      *time.Location

	mu    sync.Mutex
	parts parts
}

// snapshot returns the Mind as tx sees it, loading only what has changed since the last one.
func (a *App) snapshot(tx *store.Tx, settings map[string]string) (s *snapshot, err error) {
	now, intervals := tx.Counters(), config.Values(settings).Intervals()
	old := a.memory.latest.Load()
	if old != nil && old.rewrites == now.Rewrites && old.seq <= now.Seq && old.zone == tx.Now.Location() && maps.Equal(old.intervals, intervals) {
		if old.seq == now.Seq {
			return old.snapshot, nil
		}
		s, err = old.caughtUp(tx)
	}
	if s == nil && err == nil {
		s, err = loadSnapshot(tx, intervals)
	}
	if err != nil {
		return nil, err
	}
	tx.WhenTrue(func() { a.memory.keep(&edition{now.Seq, now.Rewrites, s}) })
	return s, nil
}

// keep stores an edition, unless a later transaction has already stored its own.
func (m *memory) keep(e *edition) {
	for {
		old := m.latest.Load()
		if old != nil && (old.rewrites > e.rewrites || old.rewrites == e.rewrites && old.seq > e.seq) || m.latest.CompareAndSwap(old, e) {
			return
		}
	}
}

func loadSnapshot(tx *store.Tx, intervals mind.Intervals) (*snapshot, error) {
	entries, err := tx.Entries()
	if err != nil {
		return nil, err
	}
	evidence, err := tx.LiveEvidence()
	return &snapshot{state: mind.NewState(tx.Now, entries, evidence, intervals), intervals: intervals, zone: tx.Now.Location()}, err
}

// caughtUp applies what has happened since the edition. It returns nil if all must be loaded afresh.
func (e *edition) caughtUp(tx *store.Tx) (*snapshot, error) {
	revisions, err := tx.RevisionsAfter(e.seq)
	if err != nil {
		return nil, err
	}
	keys, err := tx.KeysTouchedAfter(e.seq)
	if err != nil {
		return nil, err
	}
	var entries []mind.Entry
	for _, r := range revisions {
		// An undo can take an entry out of the order, or put one back into it.
		if was, known := e.state.Entry(r.Entry.Key); r.Entry.Status == mind.Undone || r.Entry.Born.Seq <= e.seq && !known || known && was.Born.Seq != r.Entry.Born.Seq {
			return nil, nil
		}
		if i := slices.IndexFunc(entries, func(x mind.Entry) bool { return x.Key == r.Entry.Key }); i >= 0 {
			entries[i] = r.Entry
		} else if entries, keys = append(entries, r.Entry), append(keys, r.Entry.Key); len(entries) > mostCaughtUp {
			return nil, nil
		}
	}
	if len(keys) == 0 {
		return e.snapshot, nil
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	live, err := tx.LiveEvidenceOf(keys)
	if err != nil {
		return nil, err
	}
	evidence := map[string][]mind.Evidence{}
	for _, key := range keys {
		evidence[key] = nil
	}
	for _, ev := range live {
		evidence[ev.Key] = append(evidence[ev.Key], ev)
	}
	next := &snapshot{state: e.state.With(entries, evidence), intervals: e.intervals, zone: e.zone}
	e.mu.Lock()
	before := e.parts
	e.mu.Unlock()
	next.parts, err = before.caughtUp(tx, next.state, keys, revisions)
	return next, err
}

// present is snapshot for a caller that has not read the settings.
func (a *App) present(tx *store.Tx) (*snapshot, error) {
	settings, err := tx.Settings()
	if err != nil {
		return nil, err
	}
	return a.snapshot(tx, settings)
}
