package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// state loads the Mind as of the App's moment.
func (a *App) state(tx *store.Tx) (mind.State, error) {
	settings, err := tx.Settings()
	if err != nil {
		return mind.State{}, err
	}
	var v agentFilter
	if a.caller.Origin.Kind == mind.Agent {
		if v, err = a.withOwnSources(tx, agentFilterIn(settings)); err != nil {
			return mind.State{}, err
		}
	}
	if !a.asOf.IsZero() {
		return pastState(tx, a.asOf, v, config.Values(settings).Intervals())
	}
	present, err := a.snapshot(tx, settings)
	if err != nil {
		return mind.State{}, err
	}
	s, err := present.behind(tx, v)
	if err != nil {
		return s, err
	}
	sources, err := a.sourcesRead(tx, v, s.Shared)
	return s.At(tx.Now, sources), err
}

func pastState(tx *store.Tx, at time.Time, v agentFilter, intervals mind.Intervals) (mind.State, error) {
	entries, err := tx.EntriesAsOf(at)
	if err != nil {
		return mind.State{}, err
	}
	entries = v.entries(slices.DeleteFunc(entries, func(e mind.Entry) bool { return e.Status == mind.Undone }))
	evidence, err := tx.EvidenceAsOf(at)
	s := mind.NewState(tx.Now, entries, evidence, intervals)
	if v.showsAll() {
		return s, err
	}
	evidence = nil
	for _, e := range entries {
		evidence = append(evidence, v.evidence(e, s.Evidence(e.Key))...)
	}
	return mind.NewState(tx.Now, entries, evidence, intervals), err
}

// stateAround loads no more of the Mind than one entry's alert depends on: it, and all that it rests on.
func (a *App) stateAround(tx *store.Tx, e mind.Entry, v agentFilter) (mind.State, error) {
	entries, keys, known := []mind.Entry{e}, []string{e.Key}, map[string]bool{e.Key: true}
	for i := 0; i < len(entries); i++ {
		for _, key := range without(entries[i].RestsOn, func(key string) bool { return known[key] }) {
			base, err := v.entryIn(tx)(key)
			if err != nil {
				return mind.State{}, err
			}
			if known[key] = true; base != nil && base.Status != mind.Undone {
				entries, keys = append(entries, *base), append(keys, key)
			}
		}
	}
	live, liveErr := tx.LiveEvidenceOf(keys)
	settings, settingsErr := tx.Settings()
	if err := cmp.Or(liveErr, settingsErr); err != nil {
		return mind.State{}, err
	}
	whole := mind.NewState(tx.Now, entries, live, nil)
	var evidence []mind.Evidence
	for _, e := range entries {
		shown, err := v.liveEvidence(tx, e, whole.Evidence(e.Key))
		if err != nil {
			return mind.State{}, err
		}
		evidence = append(evidence, shown...)
	}
	sources, err := a.sourcesRead(tx, v, whole.Shared)
	return mind.NewState(tx.Now, entries, evidence, config.Values(settings).Intervals()).At(tx.Now, sources), err
}

// survey reads the Mind for an answer that speaks of alerts, so for the operator it first tests the file tripwires.
func indexSearch[T any](ctx context.Context, a *App, do func(*store.Tx, mind.State) (T, error)) (result T, err error) {
	if a.asOf.IsZero() && a.caller.IsOperator() {
		if err := a.Check(ctx); err != nil {
			return result, err
		}
	}
	return read(ctx, a, func(tx *store.Tx) (T, error) {
		s, err := a.state(tx)
		if err != nil {
			return result, err
		}
		return do(tx, s)
	})
}

// Version returns a value that changes whenever the Mind does.
func (a *App) Version(ctx context.Context) (string, error) {
	return read(ctx, a, func(tx *store.Tx) (string, error) { return fmt.Sprint(tx.Counters()), nil })
}

// sourcesRead says how far each source has been read, as the caller may be told of it for some entries.
func (a *App) sourcesRead(tx *store.Tx, v agentFilter, entries []*mind.Entry) (read []mind.Source, err error) {
	all, err := sourceRecords.All(tx)
	if err != nil {
		return nil, err
	}
	isMail := func(s storedSource) bool {
		return s.Kind == source.IMAP || s.Kind == source.Maildir || s.Kind == source.Mbox
	}
	hasMail := slices.ContainsFunc(all, isMail)
	for _, s := range all {
		r := mind.Source{
			Name: s.Name, LastRead: s.LastRead, Paused: s.Paused, Every: s.Every, Gaps: s.losses(), Backlog: s.Backlog > 0,
			BringsWord: isMail(s) || !hasMail && s.Kind != source.Calendar && s.Kind != source.Page, NamesOnly: s.Kind == source.Feed,
		}
		if s.state() == sourceBroken {
			r.BrokenSince = s.BrokenSince
		}
		if !v.active { // it may repeat what a server said
			r.Cause = s.seen(!a.caller.IsOperator()).Cause
		}
		read = append(read, r)
	}
	if v.showsAll() || !slices.ContainsFunc(entries, func(e *mind.Entry) bool { return len(e.Expects) > 0 && !e.Personal() }) {
		return read, nil
	}
	names, err := tx.Sources()
	if closed := without(names, v.shows); len(closed) > 0 {
		read = append(read, mind.Source{Name: closed[0], Closed: true})
	}
	return read, err
}
