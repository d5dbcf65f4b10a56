package store

import (
	"context"
	"fmt"
	"strings"
)

// Version returns the format that the store has now.
func (s *Store) Version(ctx context.Context) (int, error) { return s.version(ctx, s.db) }

// Damage returns the first of what SQLite finds wrong with the file, or "".
func (t *Tx) Damage() (string, error) {
	var verdict string
	if err := t.tx.QueryRowContext(t.ctx, "PRAGMA integrity_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
		return "", err
	}
	return strings.Join(strings.Fields(verdict), " "), nil
}

// IndexGaps counts the items that the search index lacks, and what it has that is no item.
func (t *Tx) IndexGaps() (missing, stray int, err error) {
	const indexed = "SELECT rowid - ($1 << 40) FROM item_terms WHERE " + inMind
	const stored = "SELECT id FROM items WHERE mind_id = $1"
	err = t.scan("SELECT (SELECT COUNT(*) FROM ("+stored+" EXCEPT "+indexed+") AS missing), (SELECT COUNT(*) FROM ("+indexed+" EXCEPT "+stored+") AS stray)",
		nil, &missing, &stray)
	return missing, stray, err
}

// WrongTotals compares what is kept for speed with what it stands for.
func (t *Tx) WrongTotals() (wrong []string, err error) {
	const mine = " WHERE mind_id = $1"
	var seqs []string
	for _, table := range []string{"revisions", "evidence", "acts", "records"} {
		seqs = append(seqs, "SELECT seq FROM "+table+mine)
	}
	for _, total := range []struct {
		what, query string
		want        int
	}{
		{"items", "SELECT COUNT(*) FROM items" + mine, t.counters.Items},
		{"items tallied by minute", "SELECT COALESCE(SUM(items), 0) FROM item_tallies" + mine, t.counters.Items},
		{"items numbered past the counter", "SELECT COUNT(*) FROM items" + mine + " AND id > (SELECT last_item FROM minds WHERE id = $1)", 0},
		{"changes numbered past the counter", "SELECT COUNT(*) FROM (" + strings.Join(seqs, " UNION ALL ") +
			") AS used WHERE seq > (SELECT seq FROM minds WHERE id = $1)", 0},
		{"entries not at their last revision", "SELECT COUNT(*) FROM (SELECT key, MAX(seq) FROM revisions" + mine +
			" GROUP BY key EXCEPT SELECT key, revision FROM entries" + mine + ") AS behind", 0},
	} {
		got, err := one[int](t, total.query)
		if err != nil {
			return nil, err
		}
		if got != total.want {
			wrong = append(wrong, fmt.Sprintf("%s: %d, not %d", total.what, got, total.want))
		}
	}
	return wrong, nil
}
