package store

import (
	"context"
	"path/filepath"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/fault"
)

// Glance opens a store for a caller that must not wait. It creates and migrates
// nothing, and returns nil if there is no store. Only TryWrite can change it.
func Glance(ctx context.Context, path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	s := &Store{path: path, mind: defaultMind}
	files, err := s.inspectFiles()
	if err != nil || !files.filled("") {
		return nil, err
	}
	// Readers are shut out for an instant while another process opens or closes the log.
	if s.db, err = connectWith(path, "ro", "busy_timeout(25)"); err != nil {
		return nil, s.explain(err)
	}
	version, err := s.version(ctx, s.db)
	if err == nil && version < SchemaVersion() {
		err = fault.Failed(path+" is in an older format", "run `mindful-harness status` once to bring it up to date")
	}
	if err != nil {
		_ = s.db.Close() // the first error is the one to report
		return nil, s.explain(err)
	}
	return s, nil
}

// TryWrite is Write for a change that can be worked out again: it fails at once
// if another writer is at work, and a power cut may lose it.
func (s *Store) TryWrite(ctx context.Context, now time.Time, do func(*Tx) error) (err error) {
	if s.writer == nil {
		if s.writer, err = connectWith(s.path, "rw", "synchronous(NORMAL)", "wal_autocheckpoint(0)"); err != nil {
			return s.explain(err)
		}
	}
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return s.explain(err)
	}
	return s.explain(s.run(ctx, tx, now, true, do))
}
