package mind

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// RestingShown is how many of the entries that rest on another an alert names. `why` has them all.
const RestingShown = 20

// Dependents returns the open entries that rest on key through any depth, nearest first.
func (s State) Dependents(key string) []Entry { return s.NearestDependents(key, len(s.Shared)) }

// NearestDependents returns the first of Dependents, and costs no more for there being many others.
func (s State) NearestDependents(key string, most int) (nearest []Entry) {
	for e := range s.openDependents(key) {
		if len(nearest) == most {
			break
		}
		nearest = append(nearest, *e)
	}
	return nearest
}

func (s State) openDependents(key string) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		for e := range s.walk(key, func(e *Entry) []string { return s.dependents[e.Key] }) {
			if e.Status == Open && !yield(e) {
				return
			}
		}
	}
}

// foundations returns what key rests on through any depth, nearest first.
func (s State) foundations(key string) []*Entry {
	return slices.Collect(s.walk(key, func(e *Entry) []string { return e.RestsOn }))
}

// walk yields each entry that can be reached from one, nearest first.
func (s State) walk(from string, next func(*Entry) []string) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		start, known := s.byKey[from]
		if !known || len(next(s.Shared[start])) == 0 {
			return
		}
		seen := map[string]bool{from: true}
		for queue := []*Entry{s.Shared[start]}; len(queue) > 0; queue = queue[1:] {
			for _, key := range next(queue[0]) {
				i, known := s.byKey[key]
				if !known || seen[key] {
					continue
				}
				seen[key], queue = true, append(queue, s.Shared[i])
				if !yield(s.Shared[i]) {
					return
				}
			}
		}
	}
}

// An upset is something that happened to an entry, and that flags what rests on it.
type upset struct {
	entry *Entry
	at    Mark
}

// upsets are the latest of each kind among an entry and all below it. Whoever has answered those has answered all.
type upsets struct{ moved, doubted, silent upset }

func (u *upsets) include(other upsets) {
	if other.moved.at.Seq > u.moved.at.Seq {
		u.moved = other.moved
	}
	if other.doubted.at.Seq > u.doubted.at.Seq {
		u.doubted = other.doubted
	}
	if other.silent.at.At.After(u.silent.at.At) {
		u.silent = other.silent
	}
}

// An upsetCache works each entry's upsets out once, so that a long chain costs no more than its length.
type upsetCache struct {
	sync.Mutex
	byKey map[string]upsets
}

func (c *upsetCache) below(s State, keys []string) (all upsets) {
	for _, key := range keys {
		found, cached := c.byKey[key]
		if i, known := s.byKey[key]; known && !cached {
			found = s.upsetsOf(s.Shared[i])
			c.byKey[key] = found // an import can bring a cycle
			found.include(c.below(s, s.Shared[i].RestsOn))
			c.byKey[key] = found
		}
		all.include(found)
	}
	return all
}

func (s State) upsetsOf(e *Entry) upsets {
	own := upsets{moved: upset{e, e.Changed}}
	for _, doubt := range s.doubts(*e) {
		if doubt.Seq == 0 {
			own.include(upsets{silent: upset{e, Mark{At: doubt.FoundAt}}})
		} else {
			own.include(upsets{doubted: upset{e, Mark{Seq: doubt.Seq}}})
		}
	}
	return own
}

// suspects returns enough of an entry's foundations to include one that flags it, if any does.
func (s State) suspects(e Entry) (bases []*Entry) {
	if len(s.quietUpTo(e).Foundations) > 0 {
		return s.foundations(e.Key)
	}
	for _, key := range e.RestsOn {
		if i, known := s.byKey[key]; known {
			bases = append(bases, s.Shared[i])
		}
	}
	s.upsets.Lock()
	defer s.upsets.Unlock()
	if s.upsets.byKey == nil {
		s.upsets.byKey = map[string]upsets{}
	}
	latest := s.upsets.below(s, e.RestsOn)
	return append(bases, latest.doubted.entry, latest.silent.entry, latest.moved.entry)
}

func (s State) dependencyAlert(e Entry) (Alert, bool) {
	if len(e.RestsOn) == 0 {
		return Alert{}, false
	}
	for _, base := range s.suspects(e) {
		if base == nil || base.Key == e.Key {
			continue
		}
		if alert, ok := s.flag(e, base); ok {
			return alert, true
		}
	}
	return Alert{}, false
}

// flag returns the alert that one foundation raises on an entry.
func (s State) flag(e Entry, base *Entry) (Alert, bool) {
	heeded := s.quietUpTo(e).forFoundation(base.Key)
	doubts := slices.DeleteFunc(s.doubts(*base), heeded.Covers)
	moved := base.Changed.Seq > max(heeded.Seq, e.Born.Seq)
	if len(doubts) == 0 && !moved {
		return Alert{}, false
	}
	alert := Alert{Kind: AlertDependency, Cause: base.Key}
	var happened []string
	version := []any{e.Key, base.Key, base.Revision} // an answer to this flag covers no later one
	if len(doubts) > 0 {
		happened = append(happened, string(doubts[0].Label))
		alert.Quote, alert.Evidence, alert.Since = doubts[0].Quote, doubts[:1], doubts[0].When()
		for _, doubt := range doubts {
			version = append(version, doubt.ID())
		}
	} else {
		alert.Quote, alert.Since = cmp.Or(base.Answer, base.Value), base.Changed.At
	}
	if moved && base.Status == Open {
		happened = append(happened, "revised")
	} else if moved {
		happened = append(happened, string(base.Status))
	}
	alert.Happened = happened
	alert.Why = alert.Because(base.Key)
	alert.Covers = []string{reasonID(version...)}
	return alert, true
}

// Because words a dependency alert's reason, with any name for the entry that moved.
func (a Alert) Because(cause string) string {
	return fmt.Sprintf("it rests on %s, which has been %s", cause, strings.Join(a.Happened, " and "))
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
			case base != nil && base.Status != Undone && base.Kind == Assumption && key == first:
				return fault.Invalid(fmt.Sprintf("%q cannot rest on %q, which is an unexamined assumption", e.Key, key), "give that one two alternatives first")
			case base != nil && base.Status != Undone:
				queue = append(queue, base.RestsOn...)
			case key == first:
				return fault.Invalid(fmt.Sprintf("%q cannot rest on %q, which is no entry's key", e.Key, key), "hold that one first")
			}
		}
	}
	return nil
}
