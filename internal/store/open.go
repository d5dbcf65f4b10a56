// Package store has all the SQL, and the migrations that keep old stores readable.
package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/private"

	_ "modernc.org/sqlite" // the driver
)

// A Store is one Mind in a database. It is safe for many goroutines and processes.
type Store struct {
	db   *sql.DB
	path string
	mind int64
}

const defaultMind = 1

// Open opens the SQLite store at path, creating or migrating it if need be.
// Its cost does not depend on what is stored.
func Open(ctx context.Context, path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	s := &Store{path: path, mind: defaultMind}
	if err := s.open(ctx); err != nil {
		if s.db != nil {
			_ = s.db.Close() // the first error is the one to report
		}
		return nil, s.explain(err)
	}
	return s, nil
}

func (s *Store) open(ctx context.Context) error {
	exists, err := s.inspectFiles()
	if err != nil {
		return err
	}
	if !exists {
		if err := private.Folder(filepath.Dir(s.path)); err != nil {
			return err
		}
		if err := s.alone(func() error { return s.create(ctx) }); err != nil {
			return err
		}
	}
	if s.db, err = connect(s.path); err != nil {
		return err
	}
	return s.upgrade(ctx)
}

// inspectFiles refuses symlinks and tightens modes. An empty file is no store yet.
func (s *Store) inspectFiles() (exists bool, err error) {
	for _, suffix := range []string{"", "-wal", "-shm", "-journal", lockSuffix} {
		info, err := private.Inspect(s.path + suffix)
		if err != nil {
			return false, err
		}
		if info == nil {
			continue
		}
		if info.Mode().Perm()&^private.FileMode != 0 {
			_ = os.Chmod(s.path+suffix, private.FileMode) // only its owner can, and others may still read it
		}
		exists = exists || (suffix == "" && info.Size() > 0)
	}
	return exists, nil
}

// create builds the store under another name and renames it, so that a store
// which exists is always complete, and two first starts cannot race to turn on WAL.
func (s *Store) create(ctx context.Context) error {
	if exists, err := s.inspectFiles(); exists || err != nil {
		return err
	}
	draft := s.path + ".new"
	for _, suffix := range []string{"", "-journal", "-wal", "-shm"} {
		if err := os.Remove(draft + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	file, err := os.OpenFile(draft, os.O_CREATE|os.O_EXCL, private.FileMode)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	db, err := connect(draft)
	if err != nil {
		return err
	}
	if err = migrate(ctx, db); err == nil {
		_, err = db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
	}
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	return os.Rename(draft, s.path)
}

func connect(path string) (*sql.DB, error) {
	options := url.Values{
		"mode":    {"rw"},
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(60000)", "synchronous(FULL)", "cache_size(-16000)", "journal_size_limit(33554432)"},
	}
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	return sql.Open("sqlite", dsn.String())
}

// Path returns where the store is.
func (s *Store) Path() string { return s.path }

// Close releases the store.
func (s *Store) Close() error { return s.explain(s.db.Close()) }
