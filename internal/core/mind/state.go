package mind

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"
)

// Intervals says, for each kind that ages, how long it goes without review.
type Intervals map[Kind]time.Duration

// A State is the Mind at one moment. Everything that depends on the time is
// worked out from it, so reading never changes what is stored.
type State struct {
	Now     time.Time
	Shared  []*Entry // the entries, oldest first; other states have them too, so they never change
	Sources []Source

	intervals  Intervals
	byKey      map[string]int
	dependents map[string][]string
	evidence   map[string][]Evidence
	memo       *memo
	upsets     *upsetCache
}

// NewState takes the entries and the evidence that can raise or quiet an alert:
// unanswered doubts, the latest support, and arrivals. More does no harm.
func NewState(now time.Time, entries []Entry, evidence []Evidence, intervals Intervals) State {
	s := State{Now: now, Shared: make([]*Entry, len(entries)), intervals: intervals, evidence: map[string][]Evidence{}, memo: &memo{}, upsets: &upsetCache{}}
	for i := range entries {
		s.Shared[i] = &entries[i]
	}
	s.link()
	for _, ev := range evidence {
		s.evidence[ev.Key] = append(s.evidence[ev.Key], ev)
	}
	return s
}

// Live cuts an entry's evidence down to what the store gives NewState.
func Live(e Entry, evidence []Evidence) (live []Evidence) {
	taken := map[Label]int{}
	supportedBy := map[bool]bool{} // a person, or not
	for _, ev := range slices.SortedFunc(slices.Values(evidence), func(a, b Evidence) int { return cmp.Compare(b.Seq, a.Seq) }) {
		byPerson := ev.Judge.Kind == Human
		if ev.Arrival() || ev.Label.Doubts() && !e.Seen.Covers(ev) && taken[ev.Label] < DoubtsShown ||
			ev.Label == Supported && (taken[Supported] == 0 || byPerson && !supportedBy[true]) {
			live, supportedBy[byPerson] = append(live, ev), supportedBy[byPerson] || ev.Label == Supported
			taken[ev.Label]++
		}
	}
	return live
}

// At returns the state at another moment, with the sources as they then stand.
func (s State) At(now time.Time, sources []Source) State {
	s.Now, s.Sources, s.upsets = now, sources, &upsetCache{}
	return s
}

func (s *State) link() {
	s.byKey, s.dependents = make(map[string]int, len(s.Shared)), map[string][]string{}
	for i, e := range s.Shared {
		s.byKey[e.Key] = i
		for _, base := range e.RestsOn {
			s.dependents[base] = append(s.dependents[base], e.Key)
		}
	}
}

// Position returns where in Shared the entry with a known key is.
func (s State) Position(key string) int { return s.byKey[key] }

// Has reports whether an entry has the key.
func (s State) Has(key string) bool {
	_, known := s.byKey[key]
	return known
}

// Entry finds an entry by its key.
func (s State) Entry(key string) (Entry, bool) {
	i, ok := s.byKey[key]
	if !ok {
		return Entry{}, false
	}
	return *s.Shared[i], true
}

// Evidence returns the evidence that the state was given for an entry.
func (s State) Evidence(key string) []Evidence { return s.evidence[key] }

// Due returns when an entry comes up for review, or the zero time if it never does.
func (s State) Due(e Entry) time.Time {
	if e.Status != Open {
		return time.Time{}
	}
	interval, ages := s.intervals[e.Kind]
	confirmed := s.Confirmed(e)
	supportedSinceDue := confirmed.After(e.ReviewedAt) && !confirmed.Before(e.ReviewBy)
	if !ages || (!e.ReviewBy.IsZero() && !supportedSinceDue) {
		return e.ReviewBy
	}
	return confirmed.Add(interval)
}

// Confirmed returns when an entry was last written, kept or supported. Only a person's support counts for a person's entry.
func (s State) Confirmed(e Entry) time.Time {
	last := e.ReviewedAt
	for _, ev := range s.evidence[e.Key] {
		if ev.Label == Supported && (ev.Judge.Kind == Human || !e.Personal()) && ev.FoundAt.After(last) {
			last = ev.FoundAt
		}
	}
	return last
}

// Drifting returns the entries that are due for review, the longest overdue first.
func (s State) Drifting() []Entry {
	due := s.Where(s.overdue)
	slices.SortStableFunc(due, func(a, b Entry) int { return s.Due(a).Compare(s.Due(b)) })
	return due
}

func (s State) overdue(e Entry) bool {
	due := s.Due(e)
	return !due.IsZero() && !due.After(s.Now)
}

// Alarms returns the entries that are held with unexamined certainty.
func (s State) Alarms() []Entry {
	return s.Where(Entry.Overconfident)
}

// Entries yields a copy of each entry, oldest first.
func (s State) Entries(yield func(int, Entry) bool) {
	for i, e := range s.Shared {
		if !yield(i, *e) {
			return
		}
	}
}

// Where returns copies of the entries that match, oldest first.
func (s State) Where(match func(Entry) bool) (found []Entry) {
	for _, e := range s.Shared {
		if match(*e) {
			found = append(found, *e)
		}
	}
	return found
}

// mostMended is how many alerts are worked out again one by one, before all at once is quicker.
const mostMended = 1000

// A memo has the alerts of a State and its copies, for the period in which time alone changes none.
type memo struct {
	sync.Mutex
	alerts      []Alert // nil until they are worked out
	sources     []Source
	from, until time.Time // until is zero for never
	stale       []string  // keys whose alerts must be worked out again
}

// With returns the state with some entries replaced or added at the end, and with
// new evidence for every key in evidence. It leaves s as it was.
func (s State) With(entries []Entry, evidence map[string][]Evidence) State {
	s.evidence = maps.Clone(s.evidence)
	maps.Copy(s.evidence, evidence)
	changed, relinked := slices.Collect(maps.Keys(evidence)), false
	if len(entries) > 0 {
		s.Shared = slices.Clone(s.Shared)
	}
	for _, e := range entries {
		if i, known := s.byKey[e.Key]; known {
			relinked = relinked || !slices.Equal(s.Shared[i].RestsOn, e.RestsOn)
			s.Shared[i] = &e
		} else {
			s.Shared, relinked = append(s.Shared, &e), true
		}
		changed = append(changed, e.Key)
	}
	old := s.memo
	s.memo, s.upsets = &memo{}, &upsetCache{}
	if relinked {
		s.link()
		return s
	}
	old.Lock()
	defer old.Unlock()
	if old.alerts == nil {
		return s
	}
	s.memo = &memo{alerts: old.alerts, sources: old.sources, from: old.from, until: old.until, stale: slices.Concat(old.stale, changed)}
	for _, key := range changed {
		if len(s.memo.stale) > mostMended {
			break
		}
		for _, e := range slices.AppendSeq(s.foundations(key), s.openDependents(key)) {
			s.memo.stale = append(s.memo.stale, e.Key)
		}
	}
	if len(s.memo.stale) > mostMended {
		s.memo = &memo{}
	}
	return s
}

// openAlerts returns the ranked alerts, which the caller must not change.
func (s State) openAlerts() []Alert {
	m := s.memo
	m.Lock()
	defer m.Unlock()
	switch {
	case m.alerts == nil || s.Now.Before(m.from) || (!m.until.IsZero() && !s.Now.Before(m.until)) || !slices.EqualFunc(m.sources, s.Sources, Source.readAlike):
		m.alerts, m.sources, m.until = []Alert{}, slices.Clone(s.Sources), time.Time{}
		for _, e := range s.Shared {
			if alert, ok := m.examine(s, e); ok {
				m.alerts = append(m.alerts, alert)
			}
		}
		slices.SortFunc(m.alerts, s.morePressing)
	case len(m.stale) > 0:
		stale := slices.Compact(slices.Sorted(slices.Values(m.stale)))
		m.alerts = slices.DeleteFunc(slices.Clone(m.alerts), func(a Alert) bool {
			_, found := slices.BinarySearch(stale, a.Key)
			return found
		})
		for _, key := range stale {
			if e, known := s.Entry(key); known {
				if alert, ok := m.examine(s, &e); ok {
					at, _ := slices.BinarySearchFunc(m.alerts, alert, s.morePressing)
					m.alerts = slices.Insert(m.alerts, at, alert)
				}
			}
		}
	default:
		return m.alerts
	}
	m.from, m.stale = s.Now, nil
	return m.alerts
}

// examine returns an entry's alert, and ends the memo's period at the next time
// that Alert compares with the present.
func (m *memo) examine(s State, e *Entry) (Alert, bool) {
	turn := func(at time.Time) {
		if !at.Before(s.Now) && (m.until.IsZero() || at.Before(m.until)) {
			m.until = at
		}
	}
	turn(e.SnoozedUntil)
	turn(s.Due(*e))
	turn(e.Seen.At.Add(s.intervals[e.Kind]))
	for _, rule := range e.Expects {
		turn(rule.By)
	}
	return s.Alert(*e)
}
