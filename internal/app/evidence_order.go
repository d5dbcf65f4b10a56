package app

import (
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/rank"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// arranged is arrange for what the caller may see.
func (a *App) arranged(tx *store.Tx, e mind.Entry, evidence []mind.Evidence) ([]mind.Evidence, error) {
	v, err := a.veil(tx)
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
