package store

import (
	"context"
	"database/sql"
	"slices"

	codes "modernc.org/sqlite/lib"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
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

// ItemsWithExternalID returns the ids of the items that carry it. It scans.
func (t *Tx) ItemsWithExternalID(id string) ([]int64, error) {
	return list(t, column[int64], "SELECT id FROM items WHERE mind_id = $1 AND external_id = $2 ORDER BY id", id)
}

// ItemsBySender returns the ids of the items that each author wrote, in any version, and
// of those that each group sent on. It scans.
func (t *Tx) ItemsBySender() (written, sentOn map[string][]int64, err error) {
	written, sentOn = map[string][]int64{}, map[string][]int64{}
	err = t.EachHeading(0, func(h Heading) error {
		written[h.Author] = append(written[h.Author], h.ID)
		if h.Via != "" {
			sentOn[h.Via] = append(sentOn[h.Via], h.ID)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	err = each(t, func(rows *sql.Rows) (it item.Item, err error) {
		var body sql.RawBytes
		if err = rows.Scan(&body); err == nil {
			err = decode(body, &it)
		}
		return it, err
	}, func(it item.Item) error {
		written[it.Author] = append(written[it.Author], it.ID)
		return nil
	}, "SELECT body FROM item_versions WHERE mind_id = $1 ORDER BY id, version")
	return written, sentOn, err
}

// ForgetItem deletes an item with its versions, evidence, records and jobs.
func (t *Tx) ForgetItem(id int64) error {
	if err := t.deleteFrom("item", id, "evidence", "records", "jobs"); err != nil {
		return err
	}
	if err := t.hushJobs(); err != nil {
		return err
	}
	return t.RemoveItem(id)
}

// hushJobs blanks the cause of every job's failure, since it may quote a model
// that was shown what is being forgotten.
func (t *Tx) hushJobs() error {
	if t.hushed {
		return nil
	}
	t.hushed = true
	return t.exec("UPDATE jobs SET cause = '' WHERE mind_id = $1 AND cause <> ''")
}

// RewriteHistory replaces an entry's revisions. With none, all trace of the entry goes.
func (t *Tx) RewriteHistory(key string, history []mind.Revision) error {
	if err := t.hushJobs(); err != nil {
		return err
	}
	if len(history) == 0 {
		if err := t.exec("UPDATE jobs SET why = '' WHERE mind_id = $1 AND replace(why, $2, '') <> why", key); err != nil {
			return err
		}
		return t.deleteFrom("key", key, "revisions", "entries", "evidence", "verdicts", "records")
	}
	err := t.deleteFrom("key", key, "revisions")
	for _, r := range history {
		if err == nil {
			err = t.RestoreRevision(r)
		}
	}
	return err
}

func (t *Tx) deleteFrom(field string, value any, tables ...string) error {
	t.counters.Rewrites++
	for _, table := range tables {
		if err := t.exec("DELETE FROM "+table+" WHERE mind_id = $1 AND "+field+" = $2", value); err != nil {
			return err
		}
	}
	return nil
}
