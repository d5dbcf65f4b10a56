package store

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// The index only says which items hold a term, so SQLite, here, and PostgreSQL,
// in postgres_search.go, give the same results.

const (
	itemBits = 40
	inMind   = "rowid > ($1 << 40) AND rowid < (($1 + 1) << 40)"
)

// Terms are an item's search terms as the index takes them.
type Terms struct{ joined string }

// JoinTerms needs no transaction, so an ingest does it in parallel.
func JoinTerms(terms ...string) Terms {
	size := len(terms)
	for _, term := range terms {
		size += len(term)
	}
	var all strings.Builder
	all.Grow(size)
	for _, term := range terms {
		all.WriteString(term)
		all.WriteByte(' ')
		if first, second, ok := text.Characters(term); ok {
			all.WriteString(first + " " + second + " ")
		}
	}
	return Terms{all.String()}
}

// indexAtOnce is how many bytes of terms wait to be indexed together. Taking
// turns item by item, the index and the tables push each other out of the processor's cache.
const indexAtOnce = 128 << 10

// A backlog is the terms that a transaction has yet to index. No statement on
// the index runs, and nothing commits, until it is cleared.
type backlog struct {
	items []itemTerms
	bytes int
}

type itemTerms struct {
	id            int64
	terms, facets Terms
}

func (t *Tx) index(id int64, terms, facets Terms) error {
	t.backlog.items = append(t.backlog.items, itemTerms{id, terms, facets})
	if t.backlog.bytes += len(terms.joined) + len(facets.joined); t.backlog.bytes < indexAtOnce {
		return nil
	}
	return t.clearBacklog()
}

func (t *Tx) clearBacklog() error {
	waiting := t.backlog.items
	t.backlog = backlog{}
	for _, it := range waiting {
		all := it.terms.joined + it.facets.joined
		var stored any = all
		if t.store.postgres {
			stored = t.keys(all)
		}
		if err := t.exec("INSERT INTO item_terms (rowid, terms) VALUES (($1 << 40) | $2, $3)", it.id, stored); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) unindex(id int64) error {
	return t.exec("DELETE FROM item_terms WHERE rowid = ($1 << 40) | $2", id)
}

// phrase quotes a term, so that no text is ever read as query syntax.
func phrase(term string) string { return `"` + strings.ReplaceAll(term, `"`, `""`) + `"` }

// Holding returns the ids of the items that hold a term, in order.
func (t *Tx) Holding(term string) ([]int64, error) { return t.HoldingAfter(term, 0) }

// HoldingAfter is Holding for the items after an id.
func (t *Tx) HoldingAfter(term string, id int64) ([]int64, error) {
	if t.store.postgres {
		return t.postings("SELECT "+joinedIDs+holdingAll+" AND "+itemID+" > $3", t.keys(term), id)
	}
	return t.postings(`SELECT COALESCE(group_concat(rowid), '') FROM item_terms WHERE item_terms MATCH $2
		AND rowid > (($1 << 40) | $3) AND rowid < (($1 + 1) << 40)`, phrase(term), id)
}

// LatestHolding returns, in order, the last limit ids up to last of the items
// that hold every term. Unless sources is nil, they come from one of those.
func (t *Tx) LatestHolding(terms, sources []string, last int64, limit int) ([]int64, error) {
	if t.store.postgres {
		return t.latestHoldingKeys(terms, sources, last, limit)
	}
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
	if t.store.postgres {
		return one[int](t, "SELECT COUNT(*)"+holdingAll+" AND "+itemID+" > $3", t.keys(term), id)
	}
	return one[int](t, `SELECT COUNT(*) FROM item_terms WHERE item_terms MATCH $2
		AND rowid > (($1 << 40) | $3) AND rowid < (($1 + 1) << 40)`, phrase(term), id)
}
