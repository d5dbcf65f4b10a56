package app

import (
	"maps"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/archive"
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

// withdraw drops the evidence, stored or still to be, that an item's new version no longer gives.
func withdraw(tx *store.Tx, id int64, current []mind.Evidence, pending map[string][]mind.Evidence) error {
	for key := range pending {
		pending[key] = slices.DeleteFunc(pending[key], func(ev mind.Evidence) bool { return ev.Item == id })
	}
	stored, err := tx.EvidenceFromItem(id)
	if err != nil {
		return err
	}
	for _, old := range stored {
		e, err := liveEntry(tx, old.Key)
		if err != nil {
			return err
		}
		still := without(current, func(ev mind.Evidence) bool { return ev.Key != e.Key })
		if err := tx.RemoveEvidence(mind.Outdated(e, []mind.Evidence{old}, still)...); err != nil {
			return err
		}
	}
	return nil
}

func (in *Ingested) record(tx *store.Tx, known shortlists, found map[string][]mind.Evidence) (all []mind.Evidence, err error) {
	for _, key := range slices.Sorted(maps.Keys(found)) {
		added, err := known.record(tx, key, found[key])
		if err != nil {
			return nil, err
		}
		all = append(all, added...)
		if slices.ContainsFunc(added, func(ev mind.Evidence) bool { return ev.Label != mind.Tripped }) && !slices.Contains(in.Related, key) {
			in.Related = append(in.Related, key)
		}
		for _, ev := range added {
			if ev.Label != mind.Tripped {
				continue
			}
			if in.Trips++; !slices.ContainsFunc(in.Tripped, func(told mind.Evidence) bool { return told.Key == key }) {
				in.Tripped = append(in.Tripped, ev)
			}
		}
	}
	return all, nil
}

// refill gives an entry the evidence that the lost pieces stood in front of. A
// repeat of a lost story takes its place in history, so an answered alert stays closed.
func refill(tx *store.Tx, key string, lost []mind.Evidence) error {
	e, err := tx.Entry(key)
	if err != nil || e == nil || !e.Watched() {
		return err
	}
	s, err := scanForStories(tx, e.Query(), everyStory, nil)
	if err != nil {
		return err
	}
	for _, old := range lost {
		if i := slices.IndexFunc(s.found, func(ev mind.Evidence) bool { return ev.Story == old.Story && ev.Label == old.Label }); i >= 0 {
			repeat := s.found[i]
			repeat.Seq, repeat.FoundAt = old.Seq, old.FoundAt
			if _, err := tx.RestoreEvidence(archive.EvidenceOf(repeat)); err != nil {
				return err
			}
		}
	}
	return rewatch(tx, *e, s)
}
