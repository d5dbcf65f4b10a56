package store

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// oldestReadableFormat is the oldest format that has all that a OpenReadOnly reads and writes, so
// that hooks go on working between an upgrade and the command that migrates the store.
const oldestReadableFormat = 1

// judgingFormat is the first whose evidence can point to an alternative.
const judgingFormat = 4

// OpenReadOnly opens a Mind for a caller that must not wait. It creates and migrates
// nothing, and returns nil if there is no such Mind. Only TryWrite can change it.
func OpenReadOnly(ctx context.Context, state, name string) (*Store, error) {
	return openExisting(ctx, state, name, false)
}

// OpenBriefly is OpenReadOnly for a caller that may well use TryWrite, which it makes quicker.
func OpenBriefly(ctx context.Context, state, name string) (*Store, error) {
	return openExisting(ctx, state, name, true)
}

func openExisting(ctx context.Context, state, name string, toWrite bool) (s *Store, err error) {
	if IsPostgres(state) {
		s, err = peekAtPostgres(state)
	} else {
		s, err = peekAtFile(state, toWrite)
	}
	if s == nil {
		return nil, err
	}
	found, err := s.find(ctx, name)
	if !found || err != nil {
		_ = s.db.Close() // the first error is the one to report
		return nil, s.explain(err)
	}
	return s, nil
}

func peekAtFile(path string, toWrite bool) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	s := &Store{path: path, mind: defaultMind, name: DefaultMind}
	files, err := s.inspectFiles()
	if err != nil || !files.filled("") {
		return nil, err
	}
	// Readers are shut out for an instant while another process opens or closes the log.
	// Mapping the file spares a buffer for each page, which would be used once.
	reading := []string{"busy_timeout(25)", "mmap_size(2000000000)"}
	if !toWrite || files.filled("-wal") || files.filled("-journal") { // a writer might have to fold a log in
		s.db, err = connectWith(path, "ro", reading...)
	} else {
		s.db, err = connectHastily(path, reading...)
		s.writer = s.db // so that the schema is parsed once
	}
	if err != nil {
		return nil, s.explain(err)
	}
	return s, nil
}

// connectHastily connects for writes that do not wait for the disk.
func connectHastily(path string, pragmas ...string) (*sql.DB, error) {
	return connectWith(path, "rw", append(pragmas, "synchronous(NORMAL)", "wal_autocheckpoint(0)")...)
}

func peekAtPostgres(address string) (*Store, error) {
	return connectPostgres(address, patience{connect: time.Second, lock: "25ms"})
}

// find turns s to the Mind of that name, if there is one.
func (s *Store) find(ctx context.Context, name string) (bool, error) {
	version, err := s.version(ctx, s.db)
	s.beforeJudging = version < judgingFormat
	switch {
	case err != nil || version == 0:
		return false, err
	case version < oldestReadableFormat:
		return false, fault.Failed(s.path+" is in an older format", "run `mindful-harness status` once to bring it up to date")
	case name == s.name:
		return true, nil
	}
	s.name = name
	err = s.db.QueryRowContext(ctx, "SELECT id FROM minds WHERE name = $1", name).Scan(&s.mind)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return true, err
}

// TryWrite is Write for a change that can be worked out again: it hardly waits
// for another writer, and a power cut may lose it.
func (s *Store) TryWrite(ctx context.Context, now time.Time, do func(*Tx) error) (err error) {
	if s.postgres { // whose OpenReadOnly hardly waits for a lock
		return s.writePostgres(ctx, now, do)
	}
	if s.writer == nil {
		if s.writer, err = connectHastily(s.path); err != nil {
			return s.explain(err)
		}
	}
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return s.explain(err)
	}
	return s.explain(s.run(ctx, tx, now, true, do))
}
