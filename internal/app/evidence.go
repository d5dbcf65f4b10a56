package app

import (
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/item"
	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/rank"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/watch"
)

func asEvidence(findings []watch.Finding, item int64) []mind.Evidence {
	evidence := make([]mind.Evidence, len(findings))
	for i, f := range findings {
		// The clone lets go of the item's whole text.
		ev := mind.Evidence{
			Key: f.Key, Label: mind.Related, Quote: strings.Clone(f.Quote), Story: watch.Story(f.Quote),
			Rule: f.Rule, Score: f.Score, Differs: f.Differs, Item: item,
		}
		if f.Tripped {
			ev.Label = mind.Tripped
		} else if ev.Arrival() {
			ev.Story = f.Rule
		}
		evidence[i] = ev
	}
	return evidence
}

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

// outdated returns what the watch once found in items, no longer finds, and need not remember.
func outdated(e mind.Entry, stored, found []mind.Evidence) []mind.Evidence {
	current := map[[2]string]bool{}
	for _, ev := range found {
		current[[2]string{string(ev.Label), ev.Story}] = true
	}
	return without(stored, func(ev mind.Evidence) bool {
		answeredTrip := ev.Label == mind.Tripped && e.Seen.Covers(ev)
		return ev.Item == 0 || ev.Label.Judged() || answeredTrip || current[[2]string{string(ev.Label), ev.Story}]
	})
}

// record stores what the watch found for one entry, and returns what was new.
func record(tx *store.Tx, e mind.Entry, found []mind.Evidence) (added []mind.Evidence, err error) {
	news := without(found, isPassage)
	if len(news) < len(found) {
		passages, err := admit(tx, e, without(found, func(ev mind.Evidence) bool { return !isPassage(ev) }))
		if err != nil {
			return nil, err
		}
		news = append(news, passages...)
	}
	for _, ev := range news {
		isNew, err := tx.AddEvidence(ev)
		if err != nil {
			return nil, err
		}
		if isNew {
			added = append(added, ev)
		}
	}
	return added, nil
}

// admit makes room on an entry's shortlist, and returns the passages that have earned a place.
func admit(tx *store.Tx, e mind.Entry, passages []mind.Evidence) ([]mind.Evidence, error) {
	stored, err := tx.UntrippedEvidence(e.Key)
	if err != nil {
		return nil, err
	}
	answered, waiting := map[string]bool{}, map[string]mind.Evidence{}
	passages = without(passages, judgedIn(stored))
	for _, ev := range stored {
		if isPassage(ev) && e.Seen.Covers(ev) {
			answered[ev.Story] = true
		} else if isPassage(ev) {
			waiting[ev.Story] = ev
			passages = append(passages, ev)
		}
	}
	var admitted []mind.Evidence
	for _, best := range mind.Shortlist(without(passages, func(ev mind.Evidence) bool { return answered[ev.Story] })) {
		old, known := waiting[best.Story]
		delete(waiting, best.Story)
		if !known {
			admitted = append(admitted, best)
		} else if best.Seq != old.Seq {
			best.Seq = old.Seq
			if err := tx.RestateEvidence(best); err != nil {
				return nil, err
			}
		}
	}
	for _, displaced := range waiting {
		if err := tx.RemoveEvidence(displaced); err != nil {
			return nil, err
		}
	}
	return admitted, nil
}

// arrange puts evidence in the order in which it is shown, each story once.
func arrange(tx *store.Tx, e mind.Entry, evidence []mind.Evidence) ([]mind.Evidence, error) {
	return arrangeWith(tx, &termCounts{}, e, evidence)
}

func arrangeWith(tx *store.Tx, terms *termCounts, e mind.Entry, evidence []mind.Evidence) ([]mind.Evidence, error) {
	passages := without(evidence, func(ev mind.Evidence) bool { return !isPassage(ev) })
	passages, err := rankPassages(tx, terms, e, passages)
	if err != nil {
		return nil, err
	}
	arranged := append(without(evidence, isPassage), passages...)
	arranged = without(arranged, func(ev mind.Evidence) bool { return ev.Label == mind.Unrelated })
	mind.SortStrongestFirst(arranged)
	told := map[string]bool{}
	return without(arranged, func(ev mind.Evidence) bool {
		repeat := told[ev.Story] && ev.Label == mind.Related
		told[ev.Story] = true
		return repeat
	}), nil
}

// rankPassages orders related passages by how rare their words are in the store today.
func rankPassages(tx *store.Tx, terms *termCounts, e mind.Entry, passages []mind.Evidence) (ranked []mind.Evidence, err error) {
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
			holding, err = terms.count(tx, term)
			rarities[term] = rank.Rarity(holding, tx.Counters().Items)
		}
		return rarities[term]
	})
	for _, i := range order {
		ranked = append(ranked, passages[i])
	}
	return ranked, err
}

// without returns a copy of list that lacks the elements that match.
func without[T any](list []T, match func(T) bool) []T {
	return slices.DeleteFunc(append([]T{}, list...), match)
}
