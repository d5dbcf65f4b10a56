package app

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/legacy"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

const (
	legacyAdoptions      store.RecordSet[Adoption]      = "legacy_adoption"
	legacyDistinctionLog store.RecordSet[legacy.Record] = "legacy_distinction"
	legacyActionLog      store.RecordSet[legacyAction]  = "legacy_action"

	adoptionID = "state"

	legacyImportRemedy = "nothing was imported; mend it, or use an earlier copy"
)

// A legacyAction is an action's history as a file had it, which is finer than the store's clock.
type legacyAction struct {
	Signature string            `json:"signature"`
	Times     []json.RawMessage `json:"times"`
}

// An Adoption is the import of a Python mind.json on first use.
type Adoption struct {
	From    string `json:"from"`
	Into    string `json:"into"`
	Entries int    `json:"entries"`
	Items   int    `json:"items"`
	Repairs int    `json:"needing_repair"`
}

// Adopted says what opening this App imported. It is nil on every other opening.
func (a *App) Adopted() *Adoption { return a.adopted }

// ImportLegacy adds all of a Python mind.json, and counts what it added by kind.
// What the Mind already has is passed over.
func (a *App) ImportLegacy(ctx context.Context, r io.Reader) (map[string]int, error) {
	if err := a.caller.Needs(ImportMind); err != nil {
		return nil, err
	}
	f, err := parseLegacy("the file", r, legacyImportRemedy)
	if err != nil {
		return nil, err
	}
	return write(ctx, a, func(tx *store.Tx) (map[string]int, error) {
		for _, e := range f.Entries(tx.Now) {
			if err := a.mayImport(e); err != nil {
				return nil, err
			}
		}
		in, err := importLegacy(tx, f)
		return in.counts, err
	})
}

func parseLegacy(name string, r io.Reader, remedy string) (f legacy.File, err error) {
	if err := checkLegacySize(name, r, remedy); err != nil {
		return f, err
	}
	var pieces [][]byte // joined only once they are known to fit
	for size := 0; ; {
		piece, err := io.ReadAll(io.LimitReader(r, 1<<20))
		if err != nil {
			return f, private.Explain(err)
		}
		if size += len(piece); size > legacy.MaxBytes {
			return f, fault.Failed(name+" "+legacy.ErrTooLarge.Error(), remedy)
		}
		if pieces = append(pieces, piece); len(piece) == 0 {
			break
		}
	}
	if f, err = legacy.Parse(bytes.Join(pieces, nil)); err != nil {
		return f, fault.Failed(name+" "+err.Error(), remedy)
	}
	return f, nil
}

// checkLegacySize refuses a file on disk that is too large, without reading it.
func checkLegacySize(name string, r io.Reader, remedy string) error {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > legacy.MaxBytes {
			return fault.Failed(name+" "+legacy.ErrTooLarge.Error(), remedy)
		}
	}
	return nil
}

// A legacySource is a mind.json that stands where the state is.
type legacySource struct {
	path string
	load func() (legacy.File, error)
}

// findLegacy returns the mind.json that was named as the state or lies beside
// the default store, or nil. A bad one is refused before any store is made.
func findLegacy(named, database string) (*legacySource, error) {
	path := named
	if named == database {
		if usual, _ := expandHome(defaultState()); named != usual {
			return nil, nil
		}
		path = strings.TrimSuffix(named, filepath.Ext(named)) + ".json"
	}
	if info, err := private.Inspect(path); info == nil {
		return nil, err
	}
	source := &legacySource{path: path, load: sync.OnceValues(func() (legacy.File, error) {
		file, err := os.Open(path)
		if err != nil {
			return legacy.File{}, private.Explain(err)
		}
		defer file.Close()
		return parseLegacy(path, file, "it is untouched; mend it, or move it aside to start an empty Mind")
	})}
	info, err := private.Inspect(database)
	if info == nil && err == nil {
		_, err = source.load()
	}
	return source, err
}

// clearMind deletes all but the record of an adoption, or the old file would come back.
func clearMind(tx *store.Tx, spared ...string) error {
	adoption, err := legacyAdoptions.Get(tx, adoptionID)
	if err == nil {
		err = tx.Clear(spared...)
	}
	if err != nil || adoption == nil {
		return err
	}
	return legacyAdoptions.Put(tx, store.Tag{ID: adoptionID}, *adoption)
}

func awaitsAdoption(tx *store.Tx) (bool, error) {
	done, err := legacyAdoptions.Get(tx, adoptionID)
	return done == nil, err
}

func (a *App) adopt(ctx context.Context, source *legacySource) (*Adoption, error) {
	if waiting, err := read(ctx, a, awaitsAdoption); err != nil || !waiting {
		return nil, err
	}
	f, err := source.load()
	if err != nil {
		return nil, err
	}
	return write(ctx, a, func(tx *store.Tx) (*Adoption, error) {
		if waiting, err := awaitsAdoption(tx); err != nil || !waiting {
			return nil, err // another first start was quicker
		}
		in, err := importLegacy(tx, f)
		if err != nil {
			return nil, err
		}
		adoption := Adoption{From: source.path, Into: a.store.Path(), Entries: in.entries, Items: in.counts["items"], Repairs: in.repairs}
		return &adoption, legacyAdoptions.Put(tx, store.Tag{ID: adoptionID}, adoption)
	})
}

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
	watching, err := loadWatchSnapshot(in.tx)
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
	_, err = new(Ingested).record(in.tx, agentFilter{}, shortlists{}, found)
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

// giveFreeKeys gives each imported entry a key that no other entry has.
func giveFreeKeys(entries, stored []mind.Entry) {
	taken, wanted := map[string]bool{}, map[string]bool{}
	for _, e := range entries {
		wanted[e.Key] = true // so that no suffix takes a later entry's own key
	}
	for _, e := range stored {
		taken[e.Key] = true
	}
	tried := map[[3]string]int{} // entries that are alike go on from the last one's attempt
	for i, e := range entries {
		key := legacy.Key(e, 0)
		alike := [3]string{e.Key, key, legacy.Key(e, 1)}
		for taken[key] || (wanted[key] && key != e.Key) {
			tried[alike]++
			key = legacy.Key(e, tried[alike])
		}
		entries[i].Key, taken[key] = key, true
	}
}

// ExportLegacy writes the Mind as a Python mind.json.
func (a *App) ExportLegacy(ctx context.Context, w io.Writer) error {
	if err := a.caller.Needs(ExportMind); err != nil {
		return err
	}
	data, err := read(ctx, a, func(tx *store.Tx) ([]byte, error) {
		entries, err := tx.Entries()
		if err != nil {
			return nil, err
		}
		f := legacy.NewFile(entries, tx.Now)
		actions, err := legacyLogs(tx, func(r legacy.Record) { f.Items = append(f.Items, r) })
		if err != nil {
			return nil, err
		}
		for _, signature := range slices.Sorted(maps.Keys(actions)) {
			f.Actions = append(f.Actions, legacy.Member[[]json.RawMessage]{Name: signature, Value: actions[signature]})
		}
		distinctions, err := legacyDistinctionLog.All(tx)
		if err != nil {
			return nil, err
		}
		f.Distinctions = append(f.Distinctions, distinctions...)
		return f.Encode()
	})
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// legacyLogs passes on every item, and returns the times of every action, as a file holds them.
func legacyLogs(tx *store.Tx, eachItem func(legacy.Record)) (map[string][]json.RawMessage, error) {
	imported, err := legacyActionLog.All(tx)
	if err != nil {
		return nil, err
	}
	actions := map[string][]json.RawMessage{}
	for _, action := range imported {
		actions[action.Signature] = action.Times
	}
	return actions, tx.Dump(func(line archive.Line) error {
		if line.Item != nil {
			eachItem(legacy.ItemRecord(line.Item.Item))
		} else if act := line.Act; act != nil && act.Actor != mind.Import {
			actions[act.Signature] = append(actions[act.Signature], legacy.Seconds(act.At))
		}
		return nil
	})
}
