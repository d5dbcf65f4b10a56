package app

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// How much of the Mind goes to the model with an item.
const (
	mostFound     = 20 // entries that the watch found
	mostClosest   = 5  // others, by their words
	mostQuestions = 5
	mostNearest   = 3 // earlier items
)

// distilContext picks what an item is read against, and names the other items whose words are in that.
func distilContext(tx *store.Tx, it item.Item) (in distill.Input, beside []int64, err error) {
	settings, err := tx.Settings()
	if err != nil {
		return in, nil, err
	}
	// Agents can read what a model makes of an open source, so it must not be shown a closed one.
	v := veilIn(settings)
	v.drawn = v.shows(it.Source)
	in.Item = it
	if in.Related, err = relatedEntries(tx, it, v); err != nil {
		return in, nil, err
	}
	if it.Distinction != nil {
		for _, id := range firstOf(it.Distinction.Nearest, mostNearest) {
			near, err := tx.Item(id)
			if err != nil {
				return in, nil, err
			}
			if near != nil && near.ID != it.ID && v.shows(near.Source) {
				in.Nearest, beside = append(in.Nearest, *near), append(beside, id)
			}
		}
	}
	for _, e := range without(in.Related, func(e mind.Entry) bool { return !byModel(e) }) {
		history, err := tx.Revisions(e.Key)
		if err != nil {
			return in, nil, err
		}
		for _, r := range history {
			if id := r.Entry.Origin.Item; id != 0 && id != it.ID {
				beside = append(beside, id)
			}
		}
	}
	return in, beside, nil
}

func relatedEntries(tx *store.Tx, it item.Item, v veil) ([]mind.Entry, error) {
	entries, err := tx.WatchedEntries()
	if err != nil {
		return nil, err
	}
	evidence, err := tx.EvidenceFromItem(it.ID)
	if err != nil {
		return nil, err
	}
	found := map[string]float64{}
	for _, ev := range evidence {
		if ev.Label == mind.Tripped {
			ev.Score = math.Inf(1)
		}
		found[ev.Key] = max(found[ev.Key], ev.Score)
	}
	entries = v.entries(entries)
	closeness := closenessTo(it, entries)
	slices.SortStableFunc(entries, func(a, b mind.Entry) int {
		return cmp.Or(cmp.Compare(found[b.Key], found[a.Key]), cmp.Compare(closeness[b.Key], closeness[a.Key]), cmp.Compare(b.Born.Seq, a.Born.Seq))
	})
	var watched, closest, questions []mind.Entry
	for _, e := range entries {
		switch _, isFound := found[e.Key]; {
		case isFound:
			watched = append(watched, e)
		case e.Kind == mind.Question:
			questions = append(questions, e)
		default:
			closest = append(closest, e)
		}
	}
	// In a small Mind every entry goes, since a model can see a bearing that shares no word.
	if len(closest) > mostClosest {
		closest = without(closest, func(e mind.Entry) bool { return closeness[e.Key] == 0 })
	}
	return slices.Concat(firstOf(watched, mostFound), firstOf(closest, mostClosest), firstOf(questions, mostQuestions)), nil
}

// closenessTo scores each entry by the words it shares with an item. A word that many entries have counts for little.
func closenessTo(it item.Item, entries []mind.Entry) map[string]float64 {
	inItem := map[string]bool{}
	for _, own := range it.Own() {
		for _, term := range text.Terms(own) {
			inItem[term] = !text.IsStopTerm(term)
		}
	}
	shared, holders := map[string][]string{}, map[string]int{}
	for _, e := range entries {
		q := e.Query()
		terms := text.Terms(strings.Join(slices.Concat([]string{q.Text}, q.Cues, q.Context, e.IfMentions, e.IfNumber), ". "))
		slices.Sort(terms)
		for _, term := range slices.Compact(terms) {
			if inItem[term] {
				shared[e.Key] = append(shared[e.Key], term)
				holders[term]++
			}
		}
	}
	closeness := map[string]float64{}
	for key, terms := range shared {
		for _, term := range terms {
			closeness[key] += math.Log1p(float64(len(entries)) / float64(holders[term]))
		}
	}
	return closeness
}

func firstOf[T any](list []T, n int) []T { return list[:min(len(list), n)] }
