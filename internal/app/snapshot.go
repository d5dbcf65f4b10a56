package app

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/rank"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// mostCaughtUp is how many entries may have changed before loading all is as quick.
const mostCaughtUp = 500

// A memory is what an App and its copies keep between transactions.
type memory struct {
	latest    atomic.Pointer[edition]
	searched  atomic.Bool
	catalogue atomic.Pointer[catalogue]
	terms     termCounts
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

// parts are what only some reads need of a snapshot, so each is nil until first
// asked for. A part is replaced, never changed, so it can be used without the lock.
type parts struct {
	filtered *filteredState
	awaiting map[string]int // unanswered passages, by key
	best     []bestPassages
	turns    *turns
	sketches []*rank.Sketch // in the order of the entries
}

type filteredState struct {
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

func (s *snapshot) behind(tx *store.Tx, v agentFilter) (mind.State, error) {
	if v.showsAll() {
		return s.state, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.parts.filtered != nil && slices.Equal(s.parts.filtered.open, v.open) {
		return s.parts.filtered.state, nil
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
	s.parts.filtered = &filteredState{open: v.open, state: mind.NewState(tx.Now, entries, evidence, s.intervals)}
	return s.parts.filtered.state, nil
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

const mostTermsKept = 20_000

// termCounts remember how many items held each term, since counting a common one reads a long list.
type termCounts struct {
	mu     sync.Mutex
	byTerm map[string]termCount
}

type termCount struct {
	holding            int
	lastItem, rewrites int64
}

// count returns how many items hold a term, and reads only the items added since it was last asked.
func (c *termCounts) count(tx *store.Tx, term string) (int, error) {
	c.mu.Lock()
	known := c.byTerm[term]
	c.mu.Unlock()
	now := tx.Counters()
	if known.rewrites != now.Rewrites || known.lastItem > now.LastItem {
		known = termCount{}
	}
	if known.lastItem == now.LastItem {
		return known.holding, nil
	}
	more, err := tx.CountHoldingAfter(term, known.lastItem)
	if err != nil {
		return 0, err
	}
	tx.WhenTrue(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.byTerm == nil || len(c.byTerm) >= mostTermsKept {
			c.byTerm = map[string]termCount{}
		}
		c.byTerm[term] = termCount{known.holding + more, now.LastItem, now.Rewrites}
	})
	return known.holding + more, nil
}

// A corpus is the items among which a word's rarity is judged.
type corpus struct {
	items   int
	holding func(term string) (int, error)
}

func everyItem(tx *store.Tx, counts *termCounts) corpus {
	return corpus{tx.Counters().Items, func(term string) (int, error) { return counts.count(tx, term) }}
}

// corpusOf returns the items of some sources, or of all if that is nil.
func (a *App) corpusOf(tx *store.Tx, sources []string) (corpus, error) {
	if sources == nil {
		return everyItem(tx, &a.memory.terms), nil
	}
	all, err := itemsOf(tx, sources)
	return corpus{len(all), func(term string) (int, error) {
		ids, err := itemsOf(tx, sources, term)
		return len(ids), err
	}}, err
}

// itemsOf returns, in order, the ids of the items from some sources that hold every term.
func itemsOf(tx *store.Tx, sources []string, terms ...string) ([]int64, error) {
	last := tx.Counters().LastItem
	return tx.LatestHolding(terms, sources, last, int(last))
}

// fromSources returns a test for whether an item is from one of some sources.
func fromSources(tx *store.Tx, sources []string) (func(id int64) bool, error) {
	ids, err := itemsOf(tx, sources)
	return func(id int64) bool {
		_, found := slices.BinarySearch(ids, id)
		return found
	}, err
}
