package store

import "database/sql"

// A Run is the item ids from First to Last.
type Run struct{ First, Last int64 }

// Len returns how many ids the run has.
func (r Run) Len() int64 { return r.Last - r.First + 1 }

// shortRun is the length below which a run takes in the next one. A query reads
// a row of every run, and growing one means writing it again.
const shortRun = 1024

// UnindexedRuns returns, in order, the runs of items that the position index lacks.
func (t *Tx) UnindexedRuns() (gaps []Run, err error) {
	runs, err := list(t, readRun, "SELECT first_item, last_item FROM concordance_runs WHERE mind_id = $1 ORDER BY first_item")
	next := int64(1)
	for _, r := range append(runs, Run{First: t.counters.LastItem + 1}) {
		if next < r.First {
			gaps = append(gaps, Run{next, r.First - 1})
		}
		next = r.Last + 1
	}
	return gaps, err
}

func readRun(rows *sql.Rows) (r Run, err error) {
	err = rows.Scan(&r.First, &r.Last)
	return r, err
}

// runBefore returns the last run that starts at or before an item, or the zero Run.
func (t *Tx) runBefore(id int64) (r Run, err error) {
	err = t.scan("SELECT first_item, last_item FROM concordance_runs WHERE mind_id = $1 AND first_item <= $2 ORDER BY first_item DESC LIMIT 1",
		[]any{id}, &r.First, &r.Last)
	return r, err
}

// IndexPositions stores the pages of a run that the position index lacks.
func (t *Tx) IndexPositions(r Run, pages [][]byte) error {
	before, err := t.runBefore(r.First)
	if err != nil {
		return err
	}
	if before.First > 0 && before.Last+1 == r.First && before.Len() < shortRun {
		r.First = before.First
	}
	joined := "concordance.postings || excluded.postings"
	if !t.store.postgres {
		joined = "CAST(" + joined + " AS BLOB)"
	}
	for number, page := range pages {
		if len(page) == 0 {
			continue
		}
		err := t.exec(`INSERT INTO concordance (mind_id, page, first_item, postings) VALUES ($1, $2, $3, $4)
			ON CONFLICT (mind_id, page, first_item) DO UPDATE SET postings = `+joined, number, r.First, page)
		if err != nil {
			return err
		}
	}
	return t.exec(`INSERT INTO concordance_runs (mind_id, first_item, last_item) VALUES ($1, $2, $3)
		ON CONFLICT (mind_id, first_item) DO UPDATE SET last_item = $3`, r.First, r.Last)
}

// PositionsPage shows one page of each run that has items after an id, in order. Nothing shown may be kept.
func (t *Tx) PositionsPage(number int, after int64, show func([]byte)) error {
	var page sql.RawBytes // spares a copy
	_, err := list(t, func(rows *sql.Rows) (_ struct{}, err error) {
		if err = rows.Scan(&page); err == nil {
			show(page)
		}
		return struct{}{}, err
	}, `SELECT postings FROM concordance WHERE mind_id = $1 AND page = $2 AND first_item >= (
		SELECT COALESCE(MAX(first_item), 0) FROM concordance_runs WHERE mind_id = $1 AND first_item <= $3) ORDER BY first_item`, number, after+1)
	return err
}

// Occurs reports whether any item holds a term.
func (t *Tx) Occurs(term string) (bool, error) {
	if t.store.postgres {
		return one[bool](t, "SELECT TRUE"+holdingAll+" LIMIT 1", t.keys(term))
	}
	return one[bool](t, "SELECT TRUE FROM item_terms WHERE item_terms MATCH $2 AND "+inMind+" LIMIT 1", phrase(term))
}

// dropPositions drops the run that has an item, which is being removed or restored.
func (t *Tx) dropPositions(id int64) error {
	r, err := t.runBefore(id)
	if err != nil || r.Last < id {
		return err
	}
	for _, table := range []string{"concordance", "concordance_runs"} {
		if err := t.exec("DELETE FROM "+table+" WHERE mind_id = $1 AND first_item = $2", r.First); err != nil {
			return err
		}
	}
	return nil
}

// ReplacedItems returns, in order, the items that have had another version, which may be the one in the position index.
func (t *Tx) ReplacedItems() ([]int64, error) {
	return list(t, column[int64], "SELECT DISTINCT id FROM item_versions WHERE mind_id = $1 ORDER BY id")
}
