package store

import (
	"database/sql"
	"encoding/json"
)

// A RecordSet holds small records of one kind, as JSON. What is kept on a record set is
// exported, imported and forgotten with no code of its own.
type RecordSet[T any] string

// Local starts the name of a record set that belongs to this store alone, and is neither exported nor imported.
const Local = "local."

// A Tag is what a record can be found by.
type Tag struct {
	ID    string // unique on its record set
	State string
	Key   string // the entry that it is about, if any
	Item  int64  // the item that it draws text from, if any; forgetting that deletes the record
}

// Put stores a record. One that replaces another keeps its place in order.
func (s RecordSet[T]) Put(t *Tx, tag Tag, record T) error {
	body, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return t.exec(`INSERT INTO records (mind_id, kind, id, seq, state, key, item, body) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (mind_id, kind, id) DO UPDATE SET state = $5, key = $6, item = $7, body = $8`,
		string(s), tag.ID, t.Mark().Seq, tag.State, tag.Key, tag.Item, string(body))
}

func (s RecordSet[T]) where(t *Tx, condition string, args ...any) ([]T, error) {
	return list(t, func(rows *sql.Rows) (record T, err error) {
		var body sql.RawBytes
		if err = rows.Scan(&body); err == nil {
			err = decode(body, &record)
		}
		return record, err
	}, "SELECT body FROM records WHERE mind_id = $1 AND kind = $2 "+condition, append([]any{string(s)}, args...)...)
}

// Get returns one record, or nil.
func (s RecordSet[T]) Get(t *Tx, id string) (*T, error) { return first(s.where(t, "AND id = $3", id)) }

// All returns every record, oldest first.
func (s RecordSet[T]) All(t *Tx) ([]T, error) { return s.where(t, "ORDER BY seq") }

// Latest returns the newest records, newest first.
func (s RecordSet[T]) Latest(t *Tx, limit int) ([]T, error) {
	return s.where(t, "ORDER BY seq DESC LIMIT $3", limit)
}

// In returns the records in one state, oldest first.
func (s RecordSet[T]) In(t *Tx, state string) ([]T, error) {
	return s.where(t, "AND state = $3 ORDER BY seq", state)
}

// About returns the records about one entry, oldest first.
func (s RecordSet[T]) About(t *Tx, key string) ([]T, error) {
	return s.where(t, "AND key = $3 ORDER BY seq", key)
}

// Count counts the records in one state.
func (s RecordSet[T]) Count(t *Tx, state string) (int, error) {
	return one[int](t, "SELECT COUNT(*) FROM records WHERE mind_id = $1 AND kind = $2 AND state = $3", string(s), state)
}

// Delete removes one record.
func (s RecordSet[T]) Delete(t *Tx, id string) error {
	t.Mark()
	return t.exec("DELETE FROM records WHERE mind_id = $1 AND kind = $2 AND id = $3", string(s), id)
}
