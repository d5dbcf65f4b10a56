package store

import (
	"context"
	"slices"

	codes "modernc.org/sqlite/lib"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// tables lists every table that has a mind_id, except tokens: who may reach a Mind outlasts what is in it.
var tables = []string{"settings", "revisions", "entries", "items", "item_versions", "item_tallies", "evidence", "acts", "records", "jobs", "calls", "call_tallies", "pauses", "duties",
	"concordance", "concordance_runs", "unjudged_items", "verdicts", "embedders", "vectors", "vector_sketches"}

// Clear deletes everything in the Mind, but for any spared tables.
func (t *Tx) Clear(spared ...string) error {
	for _, table := range tables {
		if slices.Contains(spared, table) {
			continue
		}
		if err := t.exec("DELETE FROM " + table + " WHERE mind_id = $1"); err != nil {
			return err
		}
	}
	t.counters = Counters{Watch: t.counters.Watch + 1, Rewrites: t.counters.Rewrites + 1}
	return t.exec("DELETE FROM item_terms WHERE " + inMind)
}

// Scrub rewrites the store, so that deleted text is in none of its files.
// On PostgreSQL, when deleted rows are overwritten is up to the server.
func (s *Store) Scrub(ctx context.Context) error {
	if s.postgres {
		return nil
	}
	callOff, err := s.announce()
	if err != nil {
		return s.explain(err)
	}
	defer callOff()
	for _, statement := range []string{"INSERT INTO item_terms (item_terms) VALUES ('optimize')", "VACUUM"} {
		if _, err := s.db.ExecContext(ctx, statement); err != nil {
			return s.unscrubbed(err)
		}
	}
	var busy, logged, moved int
	if err := s.db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &logged, &moved); err != nil {
		return s.unscrubbed(err)
	}
	if busy != 0 {
		return s.told(fault.Failed("the text is deleted, but another process keeps a copy alive in "+s.path+"-wal",
			"run this again when that process has finished"))
	}
	return nil
}

// unscrubbed does not let a full disk say that nothing was done.
func (s *Store) unscrubbed(err error) error {
	if code := primaryCode(err); code != codes.SQLITE_FULL && code != codes.SQLITE_IOERR {
		return s.explain(err)
	}
	return s.told(fault.Failed("the text is deleted, but copies remain in "+s.path+", which cannot be rewritten: its disk is full, over a limit or failing",
		"free up to twice the store's size, and run this again"))
}
