// Package store has all the SQL, and the migrations that keep old stores readable.
package store

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mindful-harness/mindful-harness/internal/system/private"

	_ "modernc.org/sqlite" // the driver
)

// A Store is one Mind in a database. It is safe for many goroutines and processes.
type Store struct {
	db   *sql.DB
	path string
	mind int64
	name string

	discreet bool // its errors leave out path

	postgres bool
	config   *pgx.ConnConfig // of a connection to it
	turns    *turns

	writer *sql.DB // what a Glance writes with, which may be db

	beforeJudging bool // a Glance found a format before judgingFormat
}

const defaultMind = 1

// Open opens the store at a path or a PostgreSQL address, creating or migrating it if need be.
// Its cost does not depend on what is stored.
func Open(ctx context.Context, path string) (*Store, error) {
	if IsPostgres(path) {
		return openPostgres(ctx, path)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	s := &Store{path: path, mind: defaultMind, name: DefaultMind}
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

const (
	lockPatience = time.Minute
	usualTimeout = "busy_timeout(60000)" // the same, for SQLite
	usualCache   = "cache_size(-4000)"   // 4 MB: the driver takes about twice that in memory
)

func connect(path, mode string) (*sql.DB, error) {
	return connectWith(path, mode, usualTimeout, "synchronous(FULL)", usualCache, "journal_size_limit(33554432)")
}

// adjust changes a setting that only affects speed, until restore is called.
func adjust(ctx context.Context, conn *sql.Conn, pragma, usual string) (restore func()) {
	set := func(pragma string) {
		_, _ = conn.ExecContext(context.WithoutCancel(ctx), "PRAGMA "+pragma) // the next statement meets any error
	}
	set(pragma)
	return func() { set(usual) }
}

func connectWith(path, mode string, pragmas ...string) (*sql.DB, error) {
	options := url.Values{"mode": {mode}, "_txlock": {"immediate"}, "_pragma": pragmas}
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	return sql.Open("sqlite", dsn.String())
}

// Path returns where the store is. An address comes without its password.
func (s *Store) Path() string { return s.path }

// Rest closes SQLite's idle connections, and with them their caches. The next query opens one.
func (s *Store) Rest() {
	const usuallyIdle = 2 // database/sql's default
	if !s.postgres {
		s.db.SetMaxIdleConns(0)
		s.db.SetMaxIdleConns(usuallyIdle)
	}
}

// Close releases the store.
func (s *Store) Close() error {
	err := s.db.Close()
	if s.writer != nil { // last, since only a writer can fold the log into the store
		err = errors.Join(err, s.writer.Close())
	}
	return s.explain(err)
}
