package mind

import (
	"fmt"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/fault"
)

// Intervals says, for each kind that ages, how long it goes without review.
type Intervals map[Kind]time.Duration

// A State is the Mind at one moment. Everything that depends on the time is
// worked out from it, so reading never changes what is stored.
type State struct {
	Now     time.Time
	Shared  []*Entry // the entries, oldest first; other states have them too, so they never change
	Outages []Outage

	intervals  Intervals
	byKey      map[string]int
	dependents map[string][]string
	evidence   map[string][]Evidence
	memo       *memo
}

// NewState takes the entries and the evidence that can raise or quiet an alert:
// unanswered doubts, the latest support, and arrivals. More does no harm.
func NewState(now time.Time, entries []Entry, evidence []Evidence, intervals Intervals) State {
	s := State{Now: now, Shared: make([]*Entry, len(entries)), intervals: intervals, evidence: map[string][]Evidence{}, memo: &memo{}}
	for i := range entries {
		s.Shared[i] = &entries[i]
	}
	s.link()
	for _, ev := range evidence {
		s.evidence[ev.Key] = append(s.evidence[ev.Key], ev)
	}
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

// Through returns the state as it looks through two filters, which must not change what they are given.
func (s State) Through(entries func([]Entry) []Entry, evidence func([]Evidence) []Evidence) State {
	seen := NewState(s.Now, entries(s.Where(func(Entry) bool { return true })), nil, s.intervals)
	for key, all := range s.evidence {
		seen.evidence[key] = evidence(all)
	}
	return seen
}

// Position returns where in Shared the entry with a known key is.
func (s State) Position(key string) int { return s.byKey[key] }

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

// Dependents returns the open entries that rest on key through any depth, nearest first.
func (s State) Dependents(key string) []Entry {
	all := s.reach(key, func(k string) []string { return s.dependents[k] })
	return slices.DeleteFunc(all, func(e Entry) bool { return e.Status != Open })
}

// foundations returns what key rests on through any depth, nearest first.
func (s State) foundations(key string) []Entry {
	return s.reach(key, func(k string) []string {
		e, _ := s.Entry(k)
		return e.RestsOn
	})
}

func (s State) reach(from string, next func(string) []string) []Entry {
	if len(next(from)) == 0 {
		return nil
	}
	var found []Entry
	seen := map[string]bool{from: true}
	for queue := slices.Clone(next(from)); len(queue) > 0; queue = queue[1:] {
		if e, ok := s.Entry(queue[0]); ok && !seen[e.Key] {
			seen[e.Key] = true
			found = append(found, e)
			queue = append(queue, next(e.Key)...)
		}
	}
	return found
}

// CheckFoundations refuses an entry that rests on nothing known or, through
// any depth, on itself. find returns nil for an unknown key.
func CheckFoundations(e Entry, find func(key string) (*Entry, error)) error {
	seen := map[string]bool{}
	for _, first := range e.RestsOn {
		for queue := []string{first}; len(queue) > 0; queue = queue[1:] {
			key := queue[0]
			if key == e.Key {
				return fault.Invalid(fmt.Sprintf("resting %q on %q would make a cycle", e.Key, first), "let one of them stand by itself")
			}
			if seen[key] {
				continue
			}
			seen[key] = true
			base, err := find(key)
			switch {
			case err != nil:
				return err
			case base != nil && base.Status != Undone:
				queue = append(queue, base.RestsOn...)
			case key == first:
				return fault.Invalid(fmt.Sprintf("%q cannot rest on %q, which is no entry's key", e.Key, key), "hold that one first")
			}
		}
	}
	return nil
}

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

// Confirmed returns when an entry was last written, kept or supported.
func (s State) Confirmed(e Entry) time.Time {
	last := e.ReviewedAt
	for _, ev := range s.evidence[e.Key] {
		if ev.Label == Supported && ev.FoundAt.After(last) {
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
	return s.Where(Entry.Held)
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
