package app

import (
	"maps"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/rank"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// parts are what only some reads need of a snapshot, so each is nil until first
// asked for. A part is replaced, never changed, so it can be used without the lock.
type parts struct {
	veiled   *veiledState
	awaiting map[string]int // unanswered passages, by key
	best     []bestPassages
	turns    *turns
	sketches []*rank.Sketch // in the order of the entries
}

type veiledState struct {
	open  []string
	state mind.State
}

type bestPassages struct {
	since    time.Time
	least    float64
	limit    int
	passages []mind.Evidence
}

// turns are the revisions since a time that count towards a vital sign.
type turns struct {
	since     time.Time
	revisions []mind.Revision
}

func turnsIn(revisions []mind.Revision) (kept []mind.Revision) {
	for _, r := range revisions {
		if r.Turns() || opensCategory(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

// caughtUp carries over the parts that are cheaper to mend than to make.
func (p parts) caughtUp(tx *store.Tx, s mind.State, keys []string, revisions []mind.Revision) (parts, error) {
	next := parts{sketches: p.sketches}
	if p.turns != nil {
		next.turns = &turns{p.turns.since, slices.Concat(p.turns.revisions, turnsIn(revisions))}
	}
	if p.sketches != nil && len(revisions) > 0 {
		next.sketches = make([]*rank.Sketch, len(s.Shared))
		copy(next.sketches, p.sketches)
		for _, r := range revisions {
			next.sketches[s.Position(r.Entry.Key)] = rank.SketchOf(searchable(&r.Entry))
		}
	}
	if p.awaiting == nil {
		return next, nil
	}
	counts, err := tx.AwaitingByKey(keys)
	next.awaiting = maps.Clone(p.awaiting)
	for _, key := range keys {
		delete(next.awaiting, key)
	}
	if len(counts) == 0 && len(next.awaiting) == len(p.awaiting) {
		next.best = p.best
	}
	maps.Copy(next.awaiting, counts)
	return next, err
}

func (s *snapshot) behind(tx *store.Tx, v veil) (mind.State, error) {
	if v.showsAll() {
		return s.state, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.parts.veiled != nil && slices.Equal(s.parts.veiled.open, v.open) {
		return s.parts.veiled.state, nil
	}
	entries := v.entries(s.state.Where(func(mind.Entry) bool { return true }))
	var evidence []mind.Evidence
	for _, e := range entries {
		shown, err := v.liveEvidence(tx, e, s.state.Evidence(e.Key))
		if err != nil {
			return mind.State{}, err
		}
		evidence = append(evidence, shown...)
	}
	s.parts.veiled = &veiledState{open: v.open, state: mind.NewState(tx.Now, entries, evidence, s.intervals)}
	return s.parts.veiled.state, nil
}

func (s *snapshot) awaiting(tx *store.Tx) (map[string]int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.parts.awaiting == nil {
		counts, err := tx.AwaitingByKey(nil)
		if err != nil {
			return nil, err
		}
		s.parts.awaiting = counts
	}
	return s.parts.awaiting, nil
}

// best is store.Tx.Awaiting, asked only of the entries that have passages.
func (s *snapshot) best(tx *store.Tx, since time.Time, least float64, limit int) ([]mind.Evidence, error) {
	const mostKept = 4
	counts, err := s.awaiting(tx)
	if err != nil || len(counts) == 0 {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.parts.best {
		if b.since.Equal(since) && b.least == least && b.limit == limit {
			return slices.Clone(b.passages), nil
		}
	}
	passages, err := tx.Awaiting(slices.Collect(maps.Keys(counts)), since, least, limit)
	if err == nil {
		s.parts.best = append([]bestPassages{{since, least, limit, passages}}, s.parts.best[:min(len(s.parts.best), mostKept-1)]...)
	}
	return slices.Clone(passages), err
}

func (s *snapshot) turnsBetween(tx *store.Tx, from, to time.Time) ([]mind.Revision, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.parts.turns == nil || from.Before(s.parts.turns.since) {
		revisions, err := tx.RevisionsSince(from)
		if err != nil {
			return nil, err
		}
		s.parts.turns = &turns{from, turnsIn(revisions)}
	}
	return without(s.parts.turns.revisions, func(r mind.Revision) bool {
		return r.At.UnixMicro() < from.UnixMicro() || r.At.UnixMicro() > to.UnixMicro()
	}), nil
}

func (s *snapshot) sketches() []*rank.Sketch {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.parts.sketches == nil {
		s.parts.sketches = make([]*rank.Sketch, len(s.state.Shared))
		for i := range s.state.Shared {
			s.parts.sketches[i] = rank.SketchOf(searchable(s.state.Shared[i]))
		}
	}
	return s.parts.sketches
}
