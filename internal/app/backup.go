package app

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// Backup copies the store to a new file and returns its path. A folder means
// a dated name in it, and an empty path a dated name beside the store.
func (a *App) Backup(ctx context.Context, path string) (_ string, err error) {
	if err := a.caller.Needs(UseServerFiles); err != nil {
		return "", err
	}
	own := a.store.Path()
	dated := strings.TrimSuffix(own, filepath.Ext(own)) + a.now().Format("-2006-01-02-150405") + ".db"
	if !a.Postgres() { // which has no file to copy, so no folder is made
		if path, err = private.FileAt(cmp.Or(path, dated), filepath.Base(dated)); err != nil {
			return "", err
		}
	}
	if strings.EqualFold(filepath.Ext(path), ".json") { // --state would look for the .db beside it
		return "", fault.Invalid("a backup is a database, not JSON", "end its name in .db, or use `export`")
	}
	return path, a.store.Backup(ctx, path)
}
