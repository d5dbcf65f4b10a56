package app

import (
	"math"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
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
	// For each entry, the latest place in history at which it or anything below it may have moved.
	latest := make(map[string]int64, len(all))
	var below func(keys []string) int64
	below = func(keys []string) (seq int64) {
		for _, key := range keys {
			if _, known := latest[key]; !known {
				if latest[key] = revised[key]; g.doubted[key] || shaky[key] {
					latest[key] = math.MaxInt64
				}
				latest[key] = max(latest[key], below(restsOn[key]))
			}
			seq = max(seq, latest[key])
		}
		return seq
	}
	for _, o := range all {
		if g.doubted[o.Key] || shaky[o.Key] || below(o.RestsOn) > o.Answered {
			suspects = append(suspects, *o)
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
	if e.Personal() {
		return tx.BareDoubts(e.Key)
	}
	v, err := g.app.veil(tx)
	if err != nil {
		return nil, err
	}
	live, err := tx.LiveEvidenceOf([]string{e.Key})
	if err == nil {
		live, err = v.liveEvidence(tx, e, live)
	}
	return without(live, mind.Evidence.OfFile), err
}
