package app

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/legacy"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A legacyImport is one mind.json on its way into one transaction.
type legacyImport struct {
	tx    *store.Tx
	file  legacy.File
	saved time.Time // stands in for a time that the file lacks

	knownItems map[string]int // by the digest of their record
	knownActs  map[string][]json.RawMessage

	counts           map[string]int
	entries, repairs int
}

func importLegacy(tx *store.Tx, f legacy.File) (in *legacyImport, err error) {
	in = &legacyImport{tx: tx, file: f, saved: legacy.Time(f.SavedAt, tx.Now), counts: map[string]int{}, knownItems: map[string]int{}}
	if in.knownActs, err = legacyLogs(tx, func(r legacy.Record) { in.knownItems[r.Digest()]++ }); err != nil {
		return in, err
	}
	for _, step := range []func() error{in.addEntries, in.addItems, in.addDistinctions, in.addActions} {
		if err := step(); err != nil {
			return in, err
		}
	}
	return in, nil
}

func (in *legacyImport) addEntries() error {
	stored, err := in.tx.Entries()
	if err != nil {
		return err
	}
	known, err := in.fingerprints(stored)
	if err != nil {
		return err
	}
	entries := without(in.file.Entries(in.tx.Now), func(e mind.Entry) bool {
		fingerprint := legacy.Fingerprint(e)
		known[fingerprint]--
		return known[fingerprint] >= 0
	})
	giveFreeKeys(entries, stored)
	for _, e := range entries {
		if err := in.addEntry(e); err != nil {
			return err
		}
	}
	in.tx.WatchChanged()
	return nil
}

// fingerprints counts the entries as they stand, and as they were when imported.
func (in *legacyImport) fingerprints(stored []mind.Entry) (map[string]int, error) {
	known := map[string]int{}
	for _, e := range stored {
		history, err := in.tx.Revisions(e.Key)
		if err != nil {
			return nil, err
		}
		forms := []string{legacy.Fingerprint(e)}
		for _, r := range history {
			if r.Origin.Kind == mind.Import {
				forms = append(forms, legacy.Fingerprint(r.Entry))
			}
		}
		for _, form := range slices.Compact(forms) {
			known[form]++
		}
	}
	return known, nil
}

func (in *legacyImport) addEntry(e mind.Entry) error {
	undone, err := in.tx.Entry(e.Key)
	if err != nil {
		return err
	}
	if undone != nil {
		e.Revision += undone.Revision
	}
	e.Born.Seq = in.tx.Mark().Seq
	if err := in.tx.Append(mind.Restored(mind.Revision{Mark: e.Born, Action: mind.Create, Origin: e.Origin, Entry: e})); err != nil {
		return err
	}
	in.counts[e.Kind.Plural()]++
	if in.entries++; e.Repair != "" {
		in.repairs++
	}
	return rewatch(in.tx, e, nil)
}

// addItems draws no distinctions: the file has its own log of those.
func (in *legacyImport) addItems() error {
	watching, err := loadStanding(in.tx)
	if err != nil {
		return err
	}
	found := map[string][]mind.Evidence{}
	for i, id := range legacy.IDs(in.file.Items) {
		r := in.file.Items[i]
		digest := r.Digest()
		if in.knownItems[digest]--; in.knownItems[digest] >= 0 {
			continue
		}
		m := watching.match(secret.MaskItem(r.Item(id, in.saved)))
		if watching.forgotten.covers(m.Item) {
			continue
		}
		outcome, err := in.tx.PutItem(&m.Item, m.terms)
		if err != nil {
			return err
		}
		if outcome == store.Added {
			in.counts["items"]++
			for _, ev := range m.evidence {
				ev.Item = m.ID
				found[ev.Key] = append(found[ev.Key], ev)
			}
		}
	}
	_, err = new(Ingested).record(in.tx, veil{}, shortlists{}, found)
	return err
}

func (in *legacyImport) addDistinctions() error {
	for i, id := range legacy.IDs(in.file.Distinctions) {
		known, err := legacyDistinctionLog.Get(in.tx, id)
		if known == nil && err == nil {
			in.counts["distinctions"]++
			err = legacyDistinctionLog.Put(in.tx, store.Tag{ID: id, State: "noted"}, in.file.Distinctions[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *legacyImport) addActions() error {
	for _, m := range in.file.Actions {
		id := legacy.Storable(m.Name)
		action, err := legacyActionLog.Get(in.tx, id)
		if err != nil {
			return err
		}
		if action == nil {
			action = &legacyAction{Signature: m.Name, Times: []json.RawMessage{}}
		}
		known := map[string]bool{}
		for _, at := range in.knownActs[m.Name] {
			known[string(at)] = true
		}
		for _, at := range without(m.Value, func(at json.RawMessage) bool { return known[string(at)] }) {
			if err := in.tx.AddAct(mind.Act{Signature: strings.TrimSpace(id), Actor: mind.Import, At: legacy.Time(at, in.saved)}); err != nil {
				return err
			}
			action.Times = append(action.Times, at)
			in.counts["actions"]++
		}
		if err := legacyActionLog.Put(in.tx, store.Tag{ID: id}, *action); err != nil {
			return err
		}
	}
	return nil
}
