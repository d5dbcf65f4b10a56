package store

// UpTo returns the record with the greatest id that is not past id, or nil.
func (s RecordSet[T]) UpTo(t *Tx, id string) (*T, error) {
	return first(s.where(t, "AND id <= $3 ORDER BY short(id) DESC LIMIT 1", id))
}

// EraseInterest deletes an entry that word matching made, with all its history.
func (t *Tx) EraseInterest(key string) error {
	t.counters.Rewrites++
	for _, table := range []string{"revisions", "entries", "evidence"} {
		if err := t.exec("DELETE FROM "+table+" WHERE mind_id = $1 AND key = $2", key); err != nil {
			return err
		}
	}
	return nil
}
