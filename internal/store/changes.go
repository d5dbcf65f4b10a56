package store

import (
	"database/sql"
	"encoding/json"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// Readers that keep entries in memory rely on one rule: when an entry or its
// evidence changes, either RevisionsAfter or KeysTouchedAfter shows it, or Rewrites moves.

// amended is the record set that says when each entry's older evidence last changed.
const amended = Local + "amended"

// noteAmended tells readers that some of an entry's evidence has just been changed or deleted.
func (t *Tx) noteAmended(key string) error {
	return t.exec(`INSERT INTO records (mind_id, kind, id, seq, state, key, item, body) VALUES ($1, $2, $3, $4, '', $3, 0, '{}')
		ON CONFLICT (mind_id, kind, id) DO UPDATE SET seq = $4`, amended, key, t.counters.Seq)
}

// WhenTrue calls do as soon as what the transaction sees is known to be stored:
// at once in a read, and in a write only if it commits.
func (t *Tx) WhenTrue(do func()) {
	if t.writing {
		t.committed = append(t.committed, do)
	} else {
		do()
	}
}

// RevisionsAfter returns the revisions numbered after seq, oldest first.
func (t *Tx) RevisionsAfter(seq int64) ([]mind.Revision, error) {
	return list(t, readRevision, "SELECT body FROM revisions WHERE mind_id = $1 AND seq > $2 ORDER BY seq", seq)
}

// KeysTouchedAfter returns, with repeats, the keys whose evidence has changed after seq.
func (t *Tx) KeysTouchedAfter(seq int64) ([]string, error) {
	return list(t, column[string], `SELECT key FROM evidence WHERE mind_id = $1 AND seq > $2
		UNION ALL SELECT key FROM records WHERE mind_id = $1 AND kind = $3 AND seq > $2`, seq, amended)
}

// among narrows a query on entries n to some keys, given as a parameter. Nil leaves it open.
func (t *Tx) among(keys []string, parameter string, args ...any) (string, []any) {
	return t.oneOf("n.key", keys, parameter, args...)
}

// oneOf is among for any column of keys.
func (t *Tx) oneOf(column string, values []string, parameter string, args ...any) (string, []any) {
	if values == nil {
		return "", args
	}
	if t.store.postgres {
		return " AND " + column + " IN (SELECT unnest(" + parameter + "::text[])::keytext)", append(args, values)
	}
	encoded, _ := json.Marshal(values) // strings always encode
	return " AND " + column + " IN (SELECT value FROM json_each(" + parameter + "))", append(args, string(encoded))
}

// AwaitingByKey counts the related passages that nobody has judged or answered, among keys unless that is nil.
func (t *Tx) AwaitingByKey(keys []string) (map[string]int, error) {
	only, args := t.among(keys, "$2")
	return t.countAwaiting("entries n CROSS JOIN evidence v WHERE v.mind_id = $1"+only, args...)
}

// AwaitingByKeyFrom is AwaitingByKey for the items of some sources.
func (t *Tx) AwaitingByKeyFrom(sources []string) (map[string]int, error) {
	only, args := t.oneOf("s.source", sources, "$2")
	return t.countAwaiting(evidenceOfSources+only, args...)
}

func (t *Tx) countAwaiting(from string, args ...any) (map[string]int, error) {
	counts := map[string]int{}
	_, err := list(t, func(rows *sql.Rows) (key string, err error) {
		var n int
		err = rows.Scan(&key, &n)
		counts[key] = n
		return key, err
	}, "SELECT n.key, COUNT(*) FROM "+from+" AND v.rule = '' AND "+awaiting+" GROUP BY n.key", args...)
	return counts, err
}
