package app

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// verdictsShown is how many of an entry's highest verdicts, and of its latest, are shown with its evidence.
const verdictsShown = 30

// recordVerdict stores what either judge made of a pair, and opens an alert for a challenge that is news.
// A pair whose entry or item has changed since it was read opens none.
func recordVerdict(tx *store.Tx, v mind.Verdict) error {
	e, err := tx.Entry(v.Key)
	if err != nil || e == nil || !e.Judgeable() {
		return err
	}
	it, err := tx.Item(v.Item)
	if it == nil {
		return err
	}
	stored, err := tx.UntrippedEvidence(v.Key)
	if err != nil {
		return err
	}
	closed, err := filterForJudging(tx, it.Source)
	if err != nil {
		return err
	}
	stored = without(stored, closed.conceals)
	v.Story, v.Reason, v.FoundAt = watch.Story(v.Quote), secret.Mask(v.Reason), tx.Now
	// The person's model overrules the local judge, unless its alert has been answered.
	overruled := func(ev mind.Evidence) bool {
		return ev.Item == v.Item && ev.Judge.Local() && !v.Judge.Local() && !e.Seen.Covers(ev)
	}
	switch {
	case e.Wording() != v.Wording:
		v.Label, v.Score = mind.Related, 0
	case v.Label != mind.Challenged && v.Label != mind.Related:
	case slices.ContainsFunc(without(stored, overruled), func(ev mind.Evidence) bool { return settles(ev, v, it.Version) }):
		v.Label = mind.Retold
	}
	if settled, err := tx.SettlePair(v); !settled {
		return err
	}
	if err := tx.RemoveEvidence(without(stored, func(ev mind.Evidence) bool { return !overruled(ev) })...); err != nil || v.Label != mind.Challenged {
		return err
	}
	return raise(tx, v)
}

// raise makes a judge's challenge evidence, which opens an alert.
func raise(tx *store.Tx, v mind.Verdict) error {
	v.Story += fmt.Sprint(" ", v.Item) // the same words, long after, are news again
	_, err := tx.AddEvidence(v.Evidence)
	return err
}

// settles reports whether earlier evidence leaves a verdict nothing to tell: it was a
// challenge, open or answered, or a passage that someone called unrelated, and this is like it.
func settles(earlier mind.Evidence, v mind.Verdict, version int) bool {
	if earlier.Judge.Kind == mind.Agent && earlier.Label != mind.Challenged {
		return false // an agent cannot keep a passage from the person
	}
	if earlier.Item == v.Item && earlier.Label.Judged() && version == 1 {
		return true // what has been said of this very text stands
	}
	told := earlier.Label == mind.Challenged || earlier.Label == mind.Unrelated && earlier.Judge.Kind != mind.Model
	return told && earlier.Item != 0 && v.Retells(earlier)
}

// withVerdicts adds the entry's pairs to its arranged evidence. They come before the
// watch's passages, the most doubtful first, and take the place of those from the same items.
func withVerdicts(tx *store.Tx, v agentFilter, key string, arranged []mind.Evidence) ([]mind.Evidence, error) {
	limit := verdictsShown
	if !v.showsAll() {
		limit = math.MaxInt32 // closed ones must take no places
	}
	verdicts, err := tx.Verdicts(key, tx.Now, limit)
	verdicts = firstOf(without(verdicts, func(pair mind.Verdict) bool { return v.conceals(pair.Evidence) }), 2*verdictsShown)
	all, paired, told := without(arranged, isPassage), map[int64]bool{}, map[string]bool{}
	for _, ev := range all {
		paired[ev.Item] = paired[ev.Item] || ev.Label.Judged()
	}
	for _, pair := range verdicts {
		if pair.Label != mind.Unrelated && !told[pair.Story] {
			all = append(all, pair.Passage())
		}
		paired[pair.Item], told[pair.Story] = true, true
	}
	return append(all, without(arranged, func(ev mind.Evidence) bool { return !isPassage(ev) || paired[ev.Item] || told[ev.Sentence()] })...), err
}

// openVerdicts returns the pairs that opened no alert, were found since a moment and have no answer, the most doubtful first.
func (a *App) openVerdicts(tx *store.Tx, s mind.State, since time.Time, least float64, limit int) (passages []mind.Evidence, err error) {
	v, err := a.agentFilter(tx)
	if err != nil {
		return nil, err
	}
	read := limit
	if !v.showsAll() {
		read = math.MaxInt32 // closed ones must take no places
	}
	verdicts, err := tx.OpenVerdicts(since, s.Now, least, read)
	for _, pair := range verdicts {
		passages = append(passages, pair.Passage())
	}
	return firstOf(v.passages(s, passages), limit), err
}
