package store

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/text"
)

// This file has all that is particular to SQLite's text search. The index only
// says which items hold a term, so any database can give the same results.

const (
	itemBits = 40
	inMind   = "rowid > ($1 << 40) AND rowid < (($1 + 1) << 40)"
)

func (t *Tx) index(id int64, terms []string) error {
	var all strings.Builder
	for _, term := range terms {
		all.WriteString(term)
		all.WriteByte(' ')
		if first, second, ok := text.Characters(term); ok {
			all.WriteString(first + " " + second + " ")
		}
	}
	return t.exec("INSERT INTO item_terms (rowid, terms) VALUES (($1 << 40) | $2, $3)", id, all.String())
}

func (t *Tx) unindex(id int64) error {
	return t.exec("DELETE FROM item_terms WHERE rowid = ($1 << 40) | $2", id)
}

// phrase quotes a term, so that no text is ever read as query syntax.
func phrase(term string) string { return `"` + strings.ReplaceAll(term, `"`, `""`) + `"` }

// Holding returns the ids of the items that hold a term, in order.
func (t *Tx) Holding(term string) ([]int64, error) {
	return t.postings("SELECT COALESCE(group_concat(rowid), '') FROM item_terms WHERE item_terms MATCH $2 AND "+inMind, phrase(term))
}

// LatestHolding returns, in order, the last limit ids up to last of the items
// that hold every term. Unless sources is nil, they come from one of those.
func (t *Tx) LatestHolding(terms, sources []string, last int64, limit int) ([]int64, error) {
	var all, either []string
	for _, term := range terms {
		all = append(all, phrase(term))
	}
	for _, source := range sources {
		either = append(either, phrase(sourceFacet(source)))
	}
	if len(either) > 0 {
		all = append(all, "("+strings.Join(either, " OR ")+")")
	} else if sources != nil {
		return nil, nil
	}
	// SQLite would compile the statement again for each bare LIMIT $4.
	return t.postings(`SELECT COALESCE(group_concat(id), '') FROM (SELECT rowid AS id FROM item_terms WHERE item_terms MATCH $2
		AND rowid > ($1 << 40) AND rowid <= (($1 << 40) | $3) ORDER BY rowid DESC LIMIT $4 + 0) AS latest`, strings.Join(all, " AND "), last, limit)
}

// postings reads ids as one string, which crosses the driver far faster than a row for each.
func (t *Tx) postings(query string, args ...any) ([]int64, error) {
	joined, err := one[string](t, query, args...)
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

// CountHoldingAfter counts the items after an id that hold a term.
func (t *Tx) CountHoldingAfter(term string, id int64) (int, error) {
	return one[int](t, `SELECT COUNT(*) FROM item_terms WHERE item_terms MATCH $2
		AND rowid > (($1 << 40) | $3) AND rowid < (($1 + 1) << 40)`, phrase(term), id)
}
