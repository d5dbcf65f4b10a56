package app

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/input/repository"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const (
	openSources = "agents.sources"
	// EverySource opens all sources to agents, present and future.
	EverySource = "*"
)

// A agentFilter keeps outside text from an agent, which has tools that the text could turn against
// its user. Nothing that the agent is told may depend on that text, beyond the state of a person's
// entries: not a count, a rank, or a place on a list. The zero value, for everyone else, hides nothing.
type agentFilter struct {
	active bool
	open   []string
}

func agentFilterIn(settings map[string]string) agentFilter {
	v := agentFilter{active: true}
	_ = json.Unmarshal([]byte(settings[openSources]), &v.open) // all are closed at first
	return v
}

// filterForAgents returns the filter whoever is asking, for work whose results an agent may read later.
func filterForAgents(tx *store.Tx) (agentFilter, error) {
	settings, err := tx.Settings()
	return agentFilterIn(settings), err
}

// filterForJudging returns the filter under which to judge an item. An agent can read the verdict on an open one.
func filterForJudging(tx *store.Tx, source string) (agentFilter, error) {
	v, err := filterForAgents(tx)
	v.active = v.shows(source)
	return v, err
}

func (a *App) agentFilter(tx *store.Tx) (agentFilter, error) {
	if a.caller.Origin.Kind != mind.Agent {
		return agentFilter{}, nil
	}
	v, err := filterForAgents(tx)
	if err != nil {
		return v, err
	}
	return a.withOwnSources(tx, v)
}

// WorkingIn returns the view of an agent that works in a folder.
func (a *App) WorkingIn(folder string) *App {
	view := *a
	if root, _ := repository.Root(a.reachable(folder)); folder != "" && a.caller.IsOperator() && a.confine(root) == nil {
		view.repository = root
	}
	return &view
}

// withOwnSources opens the files and commits of the repository where an agent works, which it can read anyway.
func (a *App) withOwnSources(tx *store.Tx, v agentFilter) (agentFilter, error) {
	if a.repository == "" || v.showsAll() {
		return v, nil
	}
	sources, err := sourceRecords.All(tx)
	here := repository.CheckoutOf(a.repository)
	for _, s := range sources {
		if s.Kind != source.Git && s.Kind != source.Folder {
			continue
		}
		if root, _ := repository.Root(s.Location); root == here.Root || s.Kind == source.Git && here.Is(root) {
			v.open = append(slices.Clip(v.open), s.Name)
		}
	}
	return v, err
}

func (v agentFilter) showsAll() bool { return !v.active || slices.Contains(v.open, EverySource) }

// sources returns the open sources that have items, or nil if no item is closed.
func (v agentFilter) sources(tx *store.Tx) ([]string, error) {
	if v.showsAll() {
		return nil, nil
	}
	all, err := tx.Sources()
	open := without(all, func(source string) bool { return !v.shows(source) })
	if len(open) == len(all) {
		return nil, err
	}
	return open, err
}

func (a *App) visibleSources(tx *store.Tx) ([]string, error) {
	v, err := a.agentFilter(tx)
	if err != nil {
		return nil, err
	}
	return v.sources(tx)
}

// sided puts what was found in open items on a side of its own.
func (v agentFilter) sided(found ...mind.Evidence) []mind.Evidence {
	for i, ev := range found {
		if ev.Item != 0 && !v.showsAll() && v.shows(ev.Source) {
			found[i] = ev.OnOpenSide()
		}
	}
	return found
}

func (v agentFilter) shows(source string) bool {
	return !v.active || item.ByAgent(source) || slices.ContainsFunc(v.open, func(open string) bool {
		return open == EverySource || strings.EqualFold(open, source)
	})
}

// hides reports whether a model wrote something from what the filter hides. One
// that names no source may have drawn on any.
func (v agentFilter) hides(o mind.Origin) bool { return o.Kind == mind.Model && !v.shows(o.Source) }

func (v agentFilter) origin(o mind.Origin) mind.Origin {
	if !v.shows(o.Source) {
		o.Quote = ""
	}
	return o
}

func (v agentFilter) entries(all []mind.Entry) []mind.Entry {
	if !v.active {
		return all
	}
	all = without(all, func(e mind.Entry) bool { return v.hides(e.Origin) })
	for i := range all {
		all[i].Origin = v.origin(all[i].Origin)
	}
	return all
}

func (v agentFilter) conceals(ev mind.Evidence) bool {
	return (ev.Item != 0 || ev.Judge.Kind == mind.Model) && !v.shows(ev.Source)
}

// evidence leaves out what is closed. For a person's entry it keeps the bare fact of what bears on its
// state, so that an agent knows of each doubt. An agent words its own entries, and could question the text with them.
func (v agentFilter) evidence(e mind.Entry, all []mind.Evidence) (shown []mind.Evidence) {
	if v.active && slices.ContainsFunc(all, mind.Evidence.OfFile) { // a watched file can be anywhere, so its lines are left out
		all = slices.Clone(all)
		for i, ev := range all {
			if ev.OfFile() {
				all[i].Quote, _, _ = strings.Cut(ev.Quote, "\n")
			}
		}
	}
	if !slices.ContainsFunc(all, v.conceals) {
		return all
	}
	for _, ev := range all {
		switch {
		case !v.conceals(ev):
			shown = append(shown, ev)
		case e.Personal() && (ev.Label.Doubts() || ev.Arrival() || ev.Label == mind.Supported && ev.Judge.Kind == mind.Human):
			shown = append(shown, mind.Evidence{
				Withheld: true, Seq: ev.Seq, Story: fmt.Sprint("withheld:", ev.Item), Key: ev.Key, Label: ev.Label, Rule: ev.Rule,
				Judge: ev.Judge, FoundAt: ev.FoundAt, Item: ev.Item, Source: ev.Source, Time: ev.Time, OfEvent: ev.OfEvent,
			})
		}
	}
	return shown
}

// liveEvidence is evidence for the part that a state holds, which is cut to a length, so closed doubts may have displaced open ones.
func (v agentFilter) liveEvidence(tx *store.Tx, e mind.Entry, live []mind.Evidence) ([]mind.Evidence, error) {
	if e.Personal() || !slices.ContainsFunc(live, v.conceals) {
		return v.evidence(e, live), nil
	}
	all, err := tx.Evidence(e.Key)
	return mind.Live(e, v.evidence(e, all)), err
}

// passages leaves out those that are closed, and those of entries that a filtered state lacks.
func (v agentFilter) passages(s mind.State, all []mind.Evidence) []mind.Evidence {
	return without(all, func(ev mind.Evidence) bool { return v.conceals(ev) || !s.Has(ev.Key) })
}

// item leaves out what was worked out by comparing an item with all others.
func (v agentFilter) item(it item.Item) item.Item {
	if !v.showsAll() {
		it.Distinction = nil
	}
	return it
}

func (v agentFilter) items(all []item.Item) (shown []item.Item) {
	for _, it := range all {
		if v.shows(it.Source) {
			shown = append(shown, v.item(it))
		}
	}
	return shown
}

// entryIn finds entries as if those that the filter hides were not there.
func (v agentFilter) entryIn(tx *store.Tx) func(key string) (*mind.Entry, error) {
	return func(key string) (*mind.Entry, error) {
		e, err := tx.Entry(key)
		if e != nil && v.hides(e.Origin) {
			return nil, err
		}
		return e, err
	}
}

func (a *App) visibleEntry(tx *store.Tx, key string) (mind.Entry, error) {
	e, err := liveEntry(tx, key)
	if err != nil {
		return e, err
	}
	v, err := a.agentFilter(tx)
	if err == nil && v.hides(e.Origin) {
		return mind.Entry{}, mind.NoSuchEntry(key)
	}
	return e, err
}

func (a *App) visibleItem(tx *store.Tx, ref string) (item.Item, error) {
	it, err := findItem(tx, ref)
	if err != nil {
		return it, err
	}
	v, err := a.agentFilter(tx)
	switch {
	case err != nil || v.shows(it.Source):
		return v.item(it), err
	case strings.TrimPrefix(ref, "#") != fmt.Sprint(it.ID): // an external id is part of its text
		return item.Item{}, noSuchItem(ref)
	}
	return item.Item{}, fault.Refused(fmt.Sprintf("item %d is from %q, which is closed to agents", it.ID, it.Source),
		"the person can open it with `mindful-harness agents allow`")
}

// sourceFor keeps what an agent adds from passing for mail, and a file from passing for an agent's.
func (a *App) sourceFor(given string) string {
	switch byAgent := a.caller.Origin.Kind == mind.Agent; {
	case byAgent == item.ByAgent(given):
		return given
	case byAgent:
		return strings.TrimSuffix(item.AgentSource+":"+strings.TrimSpace(given), ":")
	}
	return "file:" + given
}

// An Access says which sources agents may read.
type Access struct {
	Open    []string `json:"open"`
	Sources []string `json:"closed"`
	Entries int      `json:"entries_withheld"` // made by a model from closed sources; an agent is not told
}

// Closed says what is kept from agents.
func (a *App) Closed(ctx context.Context) (Access, error) { return read(ctx, a, a.access) }

func (a *App) access(tx *store.Tx) (Access, error) {
	settings, err := tx.Settings()
	if err != nil {
		return Access{}, err
	}
	sources, err := tx.Sources()
	if err != nil {
		return Access{}, err
	}
	v, err := a.withOwnSources(tx, agentFilterIn(settings))
	if err != nil {
		return Access{}, err
	}
	access := Access{Open: append([]string{}, v.open...), Sources: without(sources, v.shows)}
	if a.caller.Origin.Kind == mind.Agent {
		return access, nil
	}
	present, err := a.snapshot(tx, settings)
	if err == nil {
		access.Entries = len(present.state.Where(func(e mind.Entry) bool { return v.hides(e.Origin) }))
	}
	return access, err
}

// Allow opens a source to agents, or closes it.
func (a *App) Allow(ctx context.Context, source string, allowed bool) (Access, error) {
	if err := a.caller.Needs(OpenSources); err != nil {
		return Access{}, err
	}
	if source = strings.TrimSpace(source); source == "" || (agentFilter{active: true}).shows(source) {
		return Access{}, fault.Invalid(fmt.Sprintf("%q cannot be opened or closed", source), "what agents added is always open; `agents` lists the other sources")
	}
	return write(ctx, a, func(tx *store.Tx) (Access, error) {
		before, err := a.access(tx)
		if err != nil {
			return before, err
		}
		open := without(before.Open, func(name string) bool { return source == EverySource || strings.EqualFold(name, source) })
		if allowed {
			open = append(open, source)
		} else if slices.Contains(open, EverySource) {
			return before, fault.Invalid("every source is open", "close them with `agents deny --all`, then allow the ones you want")
		}
		encoded, _ := json.Marshal(open) // strings always encode
		if err := tx.SetSetting(openSources, string(encoded)); err != nil {
			return before, err
		}
		return a.access(tx)
	})
}
