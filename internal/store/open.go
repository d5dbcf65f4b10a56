// Package store has all the SQL, and the migrations that keep old stores readable.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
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

	writer *sql.DB // what a OpenReadOnly writes with, which may be db

	beforeJudging bool // a OpenReadOnly found a format before judgingFormat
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

// Migrations are numbered from 1 without gaps, and a released one never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

const versionTable = "mind_schema"

// SchemaVersion returns the version of the stores that this build writes.
func SchemaVersion() int {
	files, _ := migrations.ReadDir("migrations") // embedded, so it is there
	return len(files)
}

// version returns the store's format, and refuses one that this build cannot use.
func (s *Store) version(ctx context.Context, db *sql.DB) (version int, err error) {
	err = db.QueryRowContext(ctx, "SELECT COALESCE(MAX(version_id), 0) FROM "+versionTable).Scan(&version)
	switch {
	case s.postgres && (sqlState(err) == undefinedTable || (err == nil && version < 1)):
		return 0, nil
	case isMissingTable(err) || (err == nil && version < 1):
		return 0, fault.Failed(s.path+" is not a Mind, and has been left as it is", "name another file with --state")
	case version > SchemaVersion():
		return 0, fault.Failed(
			fmt.Sprintf("%s was written by a newer mindful-harness (format %d; this one reads up to %d)", s.path, version, SchemaVersion()),
			"upgrade mindful-harness")
	}
	return version, err
}

func migrate(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	return applyMigrations(ctx, goose.DialectSQLite3, db, files)
}

func applyMigrations(ctx context.Context, dialect goose.Dialect, db *sql.DB, files fs.FS) error {
	provider, err := goose.NewProvider(dialect, db, files,
		goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}
