package app

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/fault"
)

// Backup copies the store to a new file and returns its path. An empty path
// means a dated name beside the store.
func (a *App) Backup(ctx context.Context, path string) (string, error) {
	if err := a.needs(Operator, "write a backup on the server"); err != nil {
		return "", err
	}
	if own := a.store.Path(); path == "" {
		path = strings.TrimSuffix(own, filepath.Ext(own)) + a.now().Format("-2006-01-02-150405") + ".db"
	}
	if strings.EqualFold(filepath.Ext(path), ".json") { // --state would look for the .db beside it
		return "", fault.Invalid("a backup is a database, not JSON", "end its name in .db, or use `export`")
	}
	return path, a.store.Backup(ctx, path)
}
