package store

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/fault"
)

// tables lists every table that has a mind_id.
var tables = []string{"settings", "revisions", "entries", "items", "item_versions", "item_tallies", "evidence", "acts", "records", "jobs", "calls"}

// Clear deletes everything in the Mind.
func (t *Tx) Clear() error {
	for _, table := range tables {
		if err := t.exec("DELETE FROM " + table + " WHERE mind_id = $1"); err != nil {
			return err
		}
	}
	t.counters = Counters{Watch: t.counters.Watch + 1, Rewrites: t.counters.Rewrites + 1}
	return t.exec("DELETE FROM item_terms WHERE " + inMind)
}

// Scrub rewrites the store, so that deleted text is in none of its files.
func (s *Store) Scrub(ctx context.Context) error {
	waiting := s.lockFile() // so that an ingest stands back
	if err := waiting.RLock(); err != nil {
		return s.explain(err)
	}
	defer waiting.Close()
	for _, statement := range []string{"INSERT INTO item_terms (item_terms) VALUES ('optimize')", "VACUUM"} {
		if _, err := s.db.ExecContext(ctx, statement); err != nil {
			return s.explain(err)
		}
	}
	var busy, logged, moved int
	if err := s.db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &logged, &moved); err != nil {
		return s.explain(err)
	}
	if busy != 0 {
		return fault.Failed("the text is deleted, but another process keeps a copy alive in "+s.path+"-wal",
			"run this again when that process has finished")
	}
	return nil
}
