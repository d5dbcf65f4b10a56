package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// Backup writes a consistent copy of the store to a new file, while others go on writing.
func (s *Store) Backup(ctx context.Context, path string) error {
	if s.postgres {
		return fault.Invalid("a Mind in PostgreSQL has no file to copy",
			"use `export FILE` for this Mind, or `pg_dump --schema "+schema+"` for all of them")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if err := s.CheckApart(path); err != nil {
		return err
	}
	for _, suffix := range databaseSuffixes { // SQLite would replay an old log into the copy
		if err := private.Vacant(path + suffix); err != nil {
			return err
		}
	}
	return private.Create(path, func(draft string) error {
		if err := s.copyTo(ctx, draft); err != nil && ctx.Err() == nil {
			return fault.Failed("cannot copy "+s.path+" to "+path+": "+err.Error(), "check the free space there, and run `doctor`")
		}
		return ctx.Err()
	})
}

func (s *Store) copyTo(ctx context.Context, path string) error {
	if _, err := s.db.ExecContext(ctx, "VACUUM INTO $1", path); err != nil {
		return err
	}
	db, err := connect(path, "rw")
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, "PRAGMA journal_mode = WAL") // a copy comes without it
	return errors.Join(err, db.Close())
}

// Files returns the path of the store at path, and of each file that may lie beside it.
func Files(path string) []string {
	if IsPostgres(path) {
		return nil
	}
	var paths []string
	for _, suffix := range databaseSuffixes {
		paths = append(paths, path+suffix)
	}
	return append(paths, path+lockSuffix)
}

// CheckApart refuses a path that is, or would be, one of the store's own files.
func (s *Store) CheckApart(path string) error {
	for _, own := range Files(s.path) {
		if sameFile(own, path) || (filepath.Base(own) == filepath.Base(path) && sameFile(filepath.Dir(own), filepath.Dir(path))) {
			return fault.Failed(path+" is the Mind's own file", "name another")
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
