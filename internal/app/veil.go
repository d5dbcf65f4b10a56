package app

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/item"
	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const (
	openSources = "agents.sources"
	// EverySource opens all sources to agents, present and future.
	EverySource = "*"
)

// A veil keeps outside text from an agent, which has tools that the text could
// turn against its user. The zero value, for everyone else, hides nothing.
type veil struct {
	drawn bool
	open  []string
}

func veilIn(settings map[string]string) veil {
	v := veil{drawn: true}
	_ = json.Unmarshal([]byte(settings[openSources]), &v.open) // all are closed at first
	return v
}

func (a *App) veil(tx *store.Tx) (veil, error) {
	if a.origin.Kind != mind.Agent {
		return veil{}, nil
	}
	settings, err := tx.Settings()
	return veilIn(settings), err
}

func (v veil) shows(source string) bool {
	return !v.drawn || item.ByAgent(source) || slices.ContainsFunc(v.open, func(open string) bool {
		return open == EverySource || strings.EqualFold(open, source)
	})
}

// hides reports whether a model wrote something from what the veil hides. One
// that names no source may have drawn on any.
func (v veil) hides(o mind.Origin) bool { return o.Kind == mind.Model && !v.shows(o.Source) }

func (v veil) origin(o mind.Origin) mind.Origin {
	if !v.shows(o.Source) {
		o.Quote = ""
	}
	return o
}

func (v veil) entries(all []mind.Entry) []mind.Entry {
	if !v.drawn {
		return all
	}
	all = without(all, func(e mind.Entry) bool { return v.hides(e.Origin) })
	for i := range all {
		all[i].Origin = v.origin(all[i].Origin)
	}
	return all
}

// evidence keeps the fact of what it hides, so that an agent still knows of each doubt.
func (v veil) evidence(all []mind.Evidence) []mind.Evidence {
	if !v.drawn {
		return all
	}
	all = slices.Clone(all)
	for i, ev := range all {
		if (ev.Item != 0 || ev.Judge.Kind == mind.Model) && !v.shows(ev.Source) {
			all[i] = mind.Evidence{
				Withheld: true, Seq: ev.Seq, Story: ev.Story, Key: ev.Key, Label: ev.Label, Rule: ev.Rule, Score: ev.Score,
				Judge: ev.Judge, FoundAt: ev.FoundAt, Item: ev.Item, Source: ev.Source, Time: ev.Time, OfEvent: ev.OfEvent,
			}
		}
	}
	return all
}

func (v veil) items(all []item.Item) []item.Item {
	return without(all, func(it item.Item) bool { return !v.shows(it.Source) })
}

func (a *App) visibleEntry(tx *store.Tx, key string) (mind.Entry, error) {
	e, err := liveEntry(tx, key)
	if err != nil {
		return e, err
	}
	v, err := a.veil(tx)
	if err == nil && v.hides(e.Origin) {
		return mind.Entry{}, fault.Refused(fmt.Sprintf("%q was drawn from a source that is closed to agents", key), "use another key")
	}
	return e, err
}

func (a *App) visibleItem(tx *store.Tx, ref string) (item.Item, error) {
	it, err := findItem(tx, ref)
	if err != nil {
		return it, err
	}
	v, err := a.veil(tx)
	if err == nil && !v.shows(it.Source) {
		return item.Item{}, fault.Refused(fmt.Sprintf("item %d is from %q, which is closed to agents", it.ID, it.Source),
			"the person can open it with `mindful-harness agents allow`")
	}
	return it, err
}

// sourceFor keeps what an agent adds from passing for mail, and a file from passing for an agent's.
func (a *App) sourceFor(given string) string {
	switch byAgent := a.origin.Kind == mind.Agent; {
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
	Entries int      `json:"entries_withheld"` // made by a model from closed sources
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
	v := veilIn(settings)
	present, err := a.snapshot(tx, settings)
	if err != nil {
		return Access{}, err
	}
	hidden := len(present.state.Shared) - len(present.behind(v).Shared)
	return Access{Open: append([]string{}, v.open...), Sources: without(sources, v.shows), Entries: hidden}, nil
}

// Allow opens a source to agents, or closes it.
func (a *App) Allow(ctx context.Context, source string, allowed bool) (Access, error) {
	if err := a.needsPerson(Admin, "open or close a source"); err != nil {
		return Access{}, err
	}
	if source = strings.TrimSpace(source); source == "" || (veil{drawn: true}).shows(source) {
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
