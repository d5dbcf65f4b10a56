package app

import (
	"maps"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/rank"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// foundIn says of ev which item it quotes, and when that was found.
func foundIn(ev mind.Evidence, it item.Item, now time.Time) mind.Evidence {
	ev.FoundAt = now
	return ev.In(it)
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
	trips := tripsHeard{tx: tx, key: key}
	for _, ev := range found {
		if isPassage(ev) {
			continue
		}
		if heard, err := trips.include(ev); err != nil {
			return nil, err
		} else if heard {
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

// tripsHeard knows which trips one entry's holder has been told of already.
type tripsHeard struct {
	tx     *store.Tx
	key    string
	entry  *mind.Entry
	byItem map[int64]map[string][]mind.Evidence // the earlier trips of revised items, by sentence
}

func (h *tripsHeard) include(ev mind.Evidence) (heard bool, err error) {
	if ev.Label != mind.Tripped || ev.Item == 0 {
		return false, nil
	}
	if h.entry == nil {
		e, err := liveEntry(h.tx, h.key)
		if err != nil {
			return false, err
		}
		h.entry, h.byItem = &e, map[int64]map[string][]mind.Evidence{}
	}
	if ev.Revised && h.byItem[ev.Item] == nil { // its time, and so its story, may have moved
		stored, err := h.tx.EvidenceFromItem(ev.Item)
		if err != nil {
			return false, err
		}
		h.byItem[ev.Item] = map[string][]mind.Evidence{}
		for _, old := range without(stored, func(old mind.Evidence) bool { return old.Key != h.key }) {
			h.byItem[ev.Item][old.Sentence()] = append(h.byItem[ev.Item][old.Sentence()], old)
		}
	}
	if h.entry.Mutes(ev) || slices.ContainsFunc(h.byItem[ev.Item][ev.Sentence()], ev.Repeats) {
		return true, nil
	}
	nearby, err := h.tx.TripsTold(h.key, ev.NearbyStories())
	return slices.ContainsFunc(nearby, ev.Repeats), err
}

// without returns a copy of list that lacks the elements that match.
func without[T any](list []T, match func(T) bool) []T {
	return slices.DeleteFunc(append([]T{}, list...), match)
}

// withdraw drops the passages and arrivals, stored or still to be, that an item's new version no longer gives. Its trips stay.
func withdraw(tx *store.Tx, id int64, current []mind.Evidence, pending map[string][]mind.Evidence) error {
	v, err := filterForAgents(tx)
	if err != nil {
		return err
	}
	says := map[[2]string]bool{}
	for _, ev := range v.sided(current...) {
		says[[2]string{ev.Key, ev.Story}], says[[2]string{ev.Key, ev.Sentence()}] = true, true
	}
	outlived := func(ev mind.Evidence) bool {
		return ev.Label == mind.Tripped && ev.Item == id && ev.Reason == "" && !says[[2]string{ev.Key, ev.Sentence()}]
	}
	for key := range pending {
		pending[key] = slices.DeleteFunc(pending[key], func(ev mind.Evidence) bool { return ev.Item == id && ev.Label != mind.Tripped })
		for i, ev := range pending[key] {
			if outlived(ev) {
				pending[key][i].Reason = mind.Outlived
			}
		}
	}
	stored, err := tx.EvidenceFromItem(id)
	for _, old := range stored {
		switch {
		case err != nil:
		case outlived(old):
			old.Reason = mind.Outlived
			err = tx.RestateEvidence(old)
		case old.Label == mind.Related && !says[[2]string{old.Key, old.Story}]:
			err = tx.RemoveEvidence(old)
		}
	}
	return err
}

// record stores what was found, and reports that of the entries which the caller can see.
func (in *Ingested) record(tx *store.Tx, callers agentFilter, known shortlists, found map[string][]mind.Evidence) (all []mind.Evidence, err error) {
	v, err := filterForAgents(tx)
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(found)) {
		added, err := known.record(tx, key, v.sided(found[key]...))
		if err != nil {
			return nil, err
		}
		if all = append(all, added...); !callers.showsAll() {
			if e, err := callers.entryIn(tx)(key); err != nil {
				return nil, err
			} else if e == nil {
				continue
			}
		}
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
		if i := slices.IndexFunc(s.found, func(ev mind.Evidence) bool {
			return ev.Label == old.Label && (ev.Story == old.Story || ev.Repeats(old))
		}); i >= 0 {
			repeat := s.found[i]
			repeat.Seq, repeat.FoundAt = old.Seq, old.FoundAt
			if _, err := tx.RestoreEvidence(archive.EvidenceOf(repeat)); err != nil {
				return err
			}
		}
	}
	return rewatch(tx, *e, s)
}

// arranged is arrange for what the caller may see.
func (a *App) arranged(tx *store.Tx, e mind.Entry, evidence []mind.Evidence) ([]mind.Evidence, error) {
	v, err := a.agentFilter(tx)
	if err != nil {
		return nil, err
	}
	evidence = v.evidence(e, evidence)
	var sources []string
	if slices.ContainsFunc(evidence, isPassage) {
		if sources, err = v.sources(tx); err != nil {
			return nil, err
		}
	}
	words, err := a.corpusOf(tx, sources)
	if err != nil {
		return nil, err
	}
	return arrange(words, e, evidence)
}

// arrange puts evidence in the order in which it is shown, each story once.
func arrange(words corpus, e mind.Entry, evidence []mind.Evidence) ([]mind.Evidence, error) {
	passages, err := rankPassages(words, e, without(evidence, func(ev mind.Evidence) bool { return !isPassage(ev) }))
	if err != nil {
		return nil, err
	}
	arranged := append(without(evidence, isPassage), passages...)
	arranged = without(arranged, func(ev mind.Evidence) bool { return ev.Label == mind.Unrelated })
	mind.SortStrongestFirst(arranged)
	told := map[string]bool{}
	return without(arranged, func(ev mind.Evidence) bool {
		repeat := told[ev.Sentence()] && isPassage(ev)
		told[ev.Sentence()] = true
		return repeat
	}), nil
}

// rankPassages orders related passages by how rare their words are in the store today.
func rankPassages(words corpus, e mind.Entry, passages []mind.Evidence) (ranked []mind.Evidence, err error) {
	if len(passages) < 2 {
		return passages, nil
	}
	// Start from an order that does not depend on when each was found.
	slices.SortFunc(passages, func(a, b mind.Evidence) int { return int(a.Item - b.Item) })
	findings := make([]watch.Finding, len(passages))
	for i, ev := range passages {
		findings[i] = watch.Finding{Key: ev.Key, Quote: ev.Quote, Score: ev.Score, Differs: ev.Differs}
	}
	rarities := map[string]float64{}
	e.Status = mind.Open // a closed entry has no query, but its evidence is still shown
	order := watch.Rank(e.Query(), findings, func(term string) float64 {
		if _, known := rarities[term]; !known && err == nil {
			var holding int
			holding, err = words.holding(term)
			rarities[term] = rank.Rarity(holding, words.items)
		}
		return rarities[term]
	})
	for _, i := range order {
		ranked = append(ranked, passages[i])
	}
	return ranked, err
}
