package store

import (
	"context"
	"slices"
	"time"
)

func (t *Tx) awaitJudging(id int64, written time.Time) error {
	return t.exec("INSERT INTO unjudged_items (mind_id, item, at, by_words) VALUES ($1, $2, $3, FALSE)", id, written.UnixMicro())
}

// dropJudging removes all that was derived from an item for judging it.
func (t *Tx) dropJudging(id int64) error {
	for _, table := range []string{"unjudged_items", "verdicts"} {
		if err := t.exec("DELETE FROM "+table+" WHERE mind_id = $1 AND item = $2", id); err != nil {
			return err
		}
	}
	return t.dropVectors(id)
}

// UnjudgedItems returns the items to judge next: those that the watch found related, and then the newest.
// With byWordsToo it ends with those whose candidates were found by words alone.
func (t *Tx) UnjudgedItems(byWordsToo bool, limit int) ([]int64, error) {
	const newest = " ORDER BY u.at DESC, u.item DESC LIMIT $2"
	queries := []string{
		"AND NOT u.by_words AND u.item IN (SELECT item FROM evidence WHERE mind_id = $1)" + newest,
		"AND u.by_words = FALSE" + newest,
	}
	if byWordsToo {
		queries = append(queries, "AND u.by_words = TRUE"+newest)
	}
	var ids []int64
	for _, query := range queries {
		more, err := list(t, column[int64], "SELECT u.item FROM unjudged_items u WHERE u.mind_id = $1 "+query, limit)
		if err != nil {
			return nil, err
		}
		for _, id := range more {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
		if len(ids) >= limit {
			return ids[:limit], nil
		}
	}
	return ids, nil
}

// CountUnjudgedItems counts, up to a limit, the items in which no candidates have been looked for.
func (t *Tx) CountUnjudgedItems(limit int) (int, error) {
	return one[int](t, "SELECT COUNT(*) FROM (SELECT 1 FROM unjudged_items WHERE mind_id = $1 AND by_words = FALSE LIMIT $2) waiting", limit)
}

// ItemPaired records that an item's candidates are stored. One that was matched by words alone still waits for the local models.
func (t *Tx) ItemPaired(id int64, byWords bool) error {
	t.Mark()
	if byWords {
		return t.exec("UPDATE unjudged_items SET by_words = TRUE WHERE mind_id = $1 AND item = $2", id)
	}
	return t.exec("DELETE FROM unjudged_items WHERE mind_id = $1 AND item = $2", id)
}

// JudgeAllAgain makes every item wait for the local models, as when they have changed.
func (t *Tx) JudgeAllAgain() error {
	if err := t.exec("DELETE FROM unjudged_items WHERE mind_id = $1"); err != nil {
		return err
	}
	if err := t.exec("DELETE FROM verdicts WHERE mind_id = $1 AND stage < 2"); err != nil {
		return err
	}
	return t.exec("INSERT INTO unjudged_items (mind_id, item, at, by_words) SELECT mind_id, id, at, FALSE FROM items WHERE mind_id = $1")
}

// judgesDesk is a number that TakeDesk never gives.
const judgesDesk = 0

// TakeJudgesDesk lets one process at a time judge a Mind. It fails with ErrLocked while another does.
func (s *Store) TakeJudgesDesk(ctx context.Context) (*Desk, error) {
	if s.postgres {
		lock, err := s.lock(ctx, lockKey("judging", s.mind), false)
		return &Desk{Lock: lock}, err
	}
	file, err := s.deskFile(judgesDesk)
	if err != nil {
		return nil, err
	}
	taken, err := file.TryLock()
	if err == nil && !taken {
		return nil, ErrLocked
	}
	return &Desk{file: file}, s.explain(err)
}
