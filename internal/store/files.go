package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

const draftSuffix = ".creating"

// databaseSuffixes name a database and the files that SQLite keeps beside it.
var databaseSuffixes = []string{"", "-wal", "-shm", "-journal"}

// A fileSet has those of the store's files that exist, by suffix.
type fileSet map[string]fs.FileInfo

func (f fileSet) filled(suffix string) bool { return f[suffix] != nil && f[suffix].Size() > 0 }

// inspectFiles refuses anything but plain files.
func (s *Store) inspectFiles() (fileSet, error) {
	files := fileSet{}
	for _, suffix := range append([]string{lockSuffix}, databaseSuffixes...) {
		info, err := private.Inspect(s.path + suffix)
		if err != nil {
			return nil, err
		}
		if info != nil {
			files[suffix] = info
		}
	}
	return files, nil
}

// tighten takes away the access that others have gained, as through a copy.
func (s *Store) tighten() error {
	files, err := s.inspectFiles()
	for suffix, info := range files {
		if mode := info.Mode().Perm(); mode&^private.FileMode != 0 {
			_ = os.Chmod(s.path+suffix, mode&private.FileMode) // only its owner can, and others may still read it
		}
	}
	return err
}

// create builds the store under another name and renames it, so that a store
// which exists is always complete, and two first starts cannot race to turn on WAL.
func (s *Store) create(ctx context.Context) error {
	files, err := s.inspectFiles()
	if err != nil || files.filled("") {
		return err
	}
	for _, log := range []string{"-wal", "-journal"} {
		if files.filled(log) { // SQLite would replay it into the new store
			return fault.Failed(s.path+" is missing or empty, but its log "+s.path+log+" is still there",
				"put the store back, or move the log aside too to start afresh")
		}
	}
	draft := s.path + draftSuffix
	discard(draft)
	defer discard(draft)
	if err := build(ctx, draft); err != nil {
		return err
	}
	return os.Rename(draft, s.path)
}

func build(ctx context.Context, path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, private.FileMode)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	db, err := connect(path, "rw")
	if err != nil {
		return err
	}
	return errors.Join(layOut(ctx, db), db.Close())
}

// layOut makes an empty Mind. Its settings change only speed, so older stores do without them.
func layOut(ctx context.Context, db *sql.DB) error {
	// Twice the usual size halves the system calls of an ingest. VACUUM makes the size stay.
	if _, err := db.ExecContext(ctx, "PRAGMA page_size = 8192; VACUUM"); err != nil {
		return err
	}
	if err := migrate(ctx, db); err != nil {
		return err
	}
	// The index holds a whole batch's terms in memory, and so writes each term once.
	_, err := db.ExecContext(ctx, "INSERT INTO item_terms (item_terms, rank) VALUES ('hashsize', 8388608); PRAGMA journal_mode = WAL")
	return err
}

func discard(draft string) {
	for _, suffix := range databaseSuffixes {
		_ = os.Remove(draft + suffix) // build fails on a draft that is still there
	}
}
