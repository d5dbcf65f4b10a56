package app

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/legacy"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

const (
	legacyAdoptions      store.Shelf[Adoption]      = "legacy_adoption"
	legacyDistinctionLog store.Shelf[legacy.Record] = "legacy_distinction"
	legacyActionLog      store.Shelf[legacyAction]  = "legacy_action"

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
	if err := a.needsPerson(Admin, "import a Mind"); err != nil {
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
