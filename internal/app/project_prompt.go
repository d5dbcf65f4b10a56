package app

import (
	"context"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// promptEnds is how much is read at each end of a prompt. What lies between is
// likely to be pasted.
const promptEnds = 2000

// LeanedOn returns the assumptions in doubt that a prompt speaks of. It stores nothing of the prompt.
func (g *Glance) LeanedOn(ctx context.Context, prompt string) ([]Assumption, error) {
	if len(prompt) > 2*promptEnds {
		prompt = strings.ToValidUTF8(prompt[:promptEnds]+"\n\n"+prompt[len(prompt)-promptEnds:], "")
	}
	var initials text.Initials
	terms := map[string]bool{}
	for _, term := range text.Terms(prompt) {
		terms[term] = true
		initials.Add(term)
	}
	if len(terms) == 0 {
		return nil, nil
	}
	var tokens []text.Token
	spokenOf := func(o store.Outline) bool {
		// Most entries share no word with the prompt, and this finds that out without stemming theirs.
		tokens = initials.AppendTokens(tokens[:0], o.Key+" "+o.Value+" "+strings.Join(o.Cues, " "))
		return speakable(o) && slices.ContainsFunc(tokens, func(t text.Token) bool { return terms[t.Term] }) && leansOn(terms, o)
	}
	focus := g.inside(g.project)
	found, err := g.examine(ctx, focus, func(tx *store.Tx) ([]string, error) {
		all, err := g.suspects(tx, focus)
		return keysWhere(spokenOf, all), err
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
