package store

import (
	"slices"
	"strconv"
	"strings"
)

// This file has all that is particular to SQLite's text search. The index only
// says which items hold a term, so any database can give the same results.

const (
	itemBits = 40
	inMind   = "rowid > ($1 << 40) AND rowid < (($1 + 1) << 40)"
)

func (t *Tx) index(id int64, terms []string) error {
	return t.exec("INSERT INTO item_terms (rowid, terms) VALUES (($1 << 40) | $2, $3)", id, strings.Join(terms, " "))
}

func (t *Tx) unindex(id int64) error {
	return t.exec("DELETE FROM item_terms WHERE rowid = ($1 << 40) | $2", id)
}

// phrase quotes a term, so that no text is ever read as query syntax.
func phrase(term string) string { return `"` + strings.ReplaceAll(term, `"`, `""`) + `"` }

// Holding returns the ids of the items that hold a term, in order.
func (t *Tx) Holding(term string) ([]int64, error) {
	// One string crosses the driver far faster than a row for each id.
	joined, err := one[string](t, "SELECT COALESCE(group_concat(rowid), '') FROM item_terms WHERE item_terms MATCH $2 AND "+inMind, phrase(term))
	if err != nil || joined == "" {
		return nil, err
	}
	ids := make([]int64, 0, strings.Count(joined, ",")+1)
	for field := range strings.SplitSeq(joined, ",") {
		rowid, err := strconv.ParseInt(field, 10, 64)
		if err != nil {
			return nil, errUnreadable
		}
		ids = append(ids, rowid&(1<<itemBits-1))
	}
	slices.Sort(ids)
	return ids, nil
}

// CountHolding counts the items that hold a term.
func (t *Tx) CountHolding(term string) (int, error) {
	return one[int](t, "SELECT COUNT(*) FROM item_terms WHERE item_terms MATCH $2 AND "+inMind, phrase(term))
}
