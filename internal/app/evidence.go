package app

import (
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/item"
	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// foundIn says of ev which item it quotes, and when that was found.
func foundIn(ev mind.Evidence, it item.Item, now time.Time) mind.Evidence {
	ev.Item, ev.ExternalID, ev.Source, ev.Title, ev.Author, ev.Time = it.ID, it.ExternalID, it.Source, it.Title, it.Author, it.Time
	ev.FoundAt, ev.OfEvent = now, it.Event != nil
	return ev
}

// isPassage reports whether ev is related by its wording alone.
func isPassage(ev mind.Evidence) bool { return ev.Label == mind.Related && !ev.Arrival() }

// judgedIn returns a test for whether a passage's item or story has been judged.
func judgedIn(stored []mind.Evidence) func(mind.Evidence) bool {
	judged := without(stored, func(ev mind.Evidence) bool { return !ev.Label.Judged() })
	return func(ev mind.Evidence) bool {
		return slices.ContainsFunc(judged, func(j mind.Evidence) bool { return j.Item == ev.Item || j.Story == ev.Story })
	}
}

// record stores what the watch found for one entry, and returns what was new.
func record(tx *store.Tx, key string, found []mind.Evidence) ([]mind.Evidence, error) {
	return shortlists{}.record(tx, key, found)
}

// shortlists are those that have been read, by key. They hold only until something else changes the Mind.
type shortlists map[string]*shortlist

func (known shortlists) record(tx *store.Tx, key string, found []mind.Evidence) (added []mind.Evidence, err error) {
	list := &shortlist{}
	if slices.ContainsFunc(found, isPassage) {
		if list = known[key]; list == nil {
			if list, err = loadShortlist(tx, key); err != nil {
				return nil, err
			}
			known[key] = list
		}
	}
	for i := range found {
		if isPassage(found[i]) {
			list.offer(&found[i])
		}
	}
	if err := list.makeRoom(tx); err != nil {
		return nil, err
	}
	for _, ev := range found {
		if isPassage(ev) {
			continue
		}
		isNew, err := tx.AddEvidence(ev)
		if err != nil {
			return nil, err
		}
		if isNew {
			added = append(added, ev)
		}
	}
	return list.fill(tx, added)
}

// without returns a copy of list that lacks the elements that match.
func without[T any](list []T, match func(T) bool) []T {
	return slices.DeleteFunc(append([]T{}, list...), match)
}
