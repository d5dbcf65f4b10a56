package app

import (
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// suspects outlines the entries that are in doubt, or may be once the files in
// focus have been tested. It rules out most others without loading them.
func (g *Glance) suspects(tx *store.Tx, focus fileFocus) ([]store.Outline, error) {
	suspects, err := g.readDoubted(tx)
	if err != nil {
		return nil, err
	}
	all, revised, err := tx.OutlinesShakable()
	restsOn, shaky := make(map[string][]string, len(all)), map[string]bool{}
	for _, o := range all {
		if restsOn[o.Key] = o.RestsOn; o.Expects || focus.takesIn(filesOf(*o)) {
			shaky[o.Key] = true
		}
	}
	var reached []string
	for _, o := range all {
		reached = append(reached[:0], o.Key)
		for i := 0; i < len(reached); i++ {
			if key := reached[i]; g.doubted[key] || shaky[key] || (i > 0 && revised[key] > o.Answered) {
				suspects = append(suspects, *o)
				break
			}
			for _, base := range restsOn[reached[i]] {
				if !slices.Contains(reached, base) {
					reached = append(reached, base)
				}
			}
		}
	}
	return suspects, err
}

// maybeInDoubt returns a test that rules out, among some entries, those with no
// doubt of their own that rest only on unchanged ones which stand alone.
func (g *Glance) maybeInDoubt(among []store.Outline) func(store.Outline) bool {
	shaky := func(o store.Outline) bool {
		return g.doubted[o.Key] || o.Expects || len(o.IfChanged)+len(o.IfLacks) > 0
	}
	firmSince := map[string]int64{}
	for _, o := range among {
		if !shaky(o) && len(o.RestsOn) == 0 {
			firmSince[o.Key] = o.Revision
		}
	}
	return func(o store.Outline) bool {
		return shaky(o) || slices.ContainsFunc(o.RestsOn, func(base string) bool {
			since, firm := firmSince[base]
			return !firm || since > o.Answered
		})
	}
}

// readDoubted outlines the entries that have an unanswered trip or challenge, and notes their keys.
func (g *Glance) readDoubted(tx *store.Tx) ([]store.Outline, error) {
	doubted, err := tx.OutlinesDoubted()
	g.doubted = make(map[string]bool, len(doubted))
	for _, o := range doubted {
		g.doubted[o.Key] = true
	}
	return doubted, err
}

// doubtsAbout first finds out more cheaply whether there are any, since most entries have none.
func (g *Glance) doubtsAbout(tx *store.Tx, e mind.Entry) (_ []mind.Evidence, err error) {
	doubted := g.doubted[e.Key]
	if g.doubted == nil || !e.Watched() {
		doubted, err = tx.Doubted(e.Key, e.Seen.Seq)
	}
	if err != nil || !doubted && len(e.Expects) == 0 {
		return nil, err
	}
	return tx.BareDoubts(e.Key)
}
