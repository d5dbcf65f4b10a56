// Package store has all the SQL, and the migrations that keep old stores readable.
package store

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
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

	writer *sql.DB // beside a Glance's db, once it has tried to write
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
	files, err := s.inspectFiles()
	if err != nil {
		return err
	}
	if !files.filled("") {
		if err := private.Folder(filepath.Dir(s.path)); err != nil {
			return err
		}
		if err := s.alone(func() error { return s.create(ctx) }); err != nil {
			return err
		}
	} else if files.filled("-wal") || files.filled("-journal") {
		if err := s.peek(ctx); err != nil {
			return err
		}
	}
	if s.db, err = connect(s.path, "rw"); err != nil {
		return err
	}
	version, err := s.version(ctx, s.db)
	if err != nil {
		return err
	}
	if err := s.tighten(); err != nil {
		return err
	}
	if version < SchemaVersion() {
		return s.alone(func() error { return migrate(ctx, s.db) })
	}
	return nil
}

// peek refuses a file that is not ours before a connection that can write sees
// it, since that would fold the file's pending log into it.
func (s *Store) peek(ctx context.Context) error {
	db, err := connect(s.path, "ro")
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = s.version(ctx, db)
	return err
}

// connect keeps the page cache at 4 MB: the driver takes about twice its size in memory.
func connect(path, mode string) (*sql.DB, error) {
	return connectWith(path, mode, "busy_timeout(60000)", "synchronous(FULL)", "cache_size(-4000)", "journal_size_limit(33554432)")
}

func connectWith(path, mode string, pragmas ...string) (*sql.DB, error) {
	options := url.Values{"mode": {mode}, "_txlock": {"immediate"}, "_pragma": pragmas}
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	return sql.Open("sqlite", dsn.String())
}

// Path returns where the store is.
func (s *Store) Path() string { return s.path }

// Close releases the store.
func (s *Store) Close() error {
	err := s.db.Close()
	if s.writer != nil { // last, since only a writer can fold the log into the store
		err = errors.Join(err, s.writer.Close())
	}
	return s.explain(err)
}
