package app

import (
	"context"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/text"
)

// promptEnds is how much is read at each end of a prompt. What lies between is
// likely to be pasted.
const promptEnds = 2000

// LeanedOn returns the assumptions in doubt that a prompt speaks of. It stores nothing of the prompt.
func (g *Glance) LeanedOn(ctx context.Context, prompt string) ([]Assumption, error) {
	if len(prompt) > 2*promptEnds {
		prompt = strings.ToValidUTF8(prompt[:promptEnds]+"\n\n"+prompt[len(prompt)-promptEnds:], "")
	}
	terms := map[string]bool{}
	for _, term := range text.Terms(prompt) {
		terms[term] = true
	}
	if len(terms) == 0 {
		return nil, nil
	}
	found, err := g.examine(ctx, g.inside(g.project), func(tx *store.Tx) (keys []string, err error) {
		all, err := tx.OutlinesAtRisk()
		for _, o := range all {
			if speakable(o) && leansOn(terms, o) {
				keys = append(keys, o.Key)
			}
		}
		return keys, err
	})
	return without(found.Assumptions, Assumption.Sound), err
}

// leansOn reports whether a prompt's terms have all of an entry's key, all of
// one of its cues, or two words of its value.
func leansOn(prompt map[string]bool, o store.Outline) bool {
	shares := func(phrase string, enough int) bool {
		terms := text.Terms(phrase)
		slices.Sort(terms)
		terms = slices.Compact(terms)
		shared := without(terms, func(term string) bool { return !prompt[term] })
		return len(terms) > 0 && len(shared) >= min(enough, len(terms))
	}
	whole := func(phrase string) bool { return shares(phrase, len(phrase)) }
	return whole(o.Key) || slices.ContainsFunc(o.Cues, whole) || shares(o.Value, 2)
}
