package app

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/legacy"
	"github.com/mindful-harness/mindful-harness/internal/private"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const (
	legacyAdoptions      store.Shelf[Adoption]      = "legacy_adoption"
	legacyDistinctionLog store.Shelf[legacy.Record] = "legacy_distinction"
	legacyActionLog      store.Shelf[legacyAction]  = "legacy_action"

	adoptionID = "state"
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
	if err := a.personOnly("import a Mind"); err != nil {
		return nil, err
	}
	f, err := parseLegacy("the file", r, "nothing was imported; mend it, or use an earlier copy")
	if err != nil {
		return nil, err
	}
	return write(ctx, a, func(tx *store.Tx) (map[string]int, error) {
		in, err := importLegacy(tx, f)
		return in.counts, err
	})
}

func parseLegacy(name string, r io.Reader, remedy string) (legacy.File, error) {
	data, err := io.ReadAll(io.LimitReader(r, legacy.MaxBytes+1))
	if err != nil {
		return legacy.File{}, private.Explain(err)
	}
	f, err := legacy.Parse(data)
	if err != nil {
		return f, fault.Failed(name+" "+err.Error(), remedy)
	}
	return f, nil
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
func clearMind(tx *store.Tx) error {
	adoption, err := legacyAdoptions.Get(tx, adoptionID)
	if err == nil {
		err = tx.Clear()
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
