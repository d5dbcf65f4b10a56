package app

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/legacy"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// A Portrait is the whole Mind at one moment.
type Portrait struct {
	Now     time.Time
	Entries []Why        // oldest first
	Alerts  []mind.Alert // the most pressing first
	Vitals  mind.Vitals
}

// Portrait explains every entry, from one snapshot.
func (a *App) Portrait(ctx context.Context) (Portrait, error) {
	return indexSearch(ctx, a, func(tx *store.Tx, s mind.State) (p Portrait, err error) {
		p = Portrait{Now: s.Now, Alerts: s.Alerts(), Entries: make([]Why, len(s.Shared))}
		for i, e := range s.Shared {
			if p.Entries[i], err = a.why(tx, s, e.Key); err != nil {
				return p, err
			}
		}
		p.Vitals, err = a.vitals(tx, s)
		return p, err
	})
}

// Summary returns what is held, in the shape that the Python tool's `show --json` had.
func (a *App) Summary(ctx context.Context) (legacy.Summary, error) {
	return indexSearch(ctx, a, func(tx *store.Tx, s mind.State) (legacy.Summary, error) {
		vitals, err := a.vitals(tx, s)
		return legacy.Summarise(s, vitals), err
	})
}

// PagePath returns where a page goes. It refuses the Mind's own files, and any mind.json beside them.
func (a *App) PagePath(given string) (string, error) {
	if err := a.caller.Needs(UseServerFiles); err != nil {
		return "", err
	}
	path, err := PageFile(given)
	if err != nil {
		return "", err
	}
	if target, err := os.Lstat(path); err == nil {
		state := a.store.Path()
		for _, own := range []string{state, state + "-wal", state + "-shm", strings.TrimSuffix(state, filepath.Ext(state)) + ".json"} {
			if info, err := os.Lstat(own); err == nil && os.SameFile(info, target) {
				return "", fault.Invalid(path+" holds the Mind itself", "write the page to another file")
			}
		}
	}
	return path, a.store.CheckApart(path)
}

// PageFile is PagePath for a machine that has none of the Mind's files.
func PageFile(given string) (string, error) {
	const usualName = "mind.html"
	path, err := expandHome(cmp.Or(given, usualName))
	if err == nil && given != "" {
		path, err = private.FileAt(path, usualName)
	}
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}
