package mind

import (
	"maps"
	"slices"
	"sync"
	"time"
)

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
