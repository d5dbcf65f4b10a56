package store

import (
	"fmt"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

// rowsRead counts the rows and index entries that do makes PostgreSQL read.
func rowsRead(t *testing.T, tx *Tx, do func() error) int {
	const query = `SELECT SUM(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relnamespace = current_schema::regnamespace AND $1 > 0`
	before := got(one[int](tx, query))(t)
	must(t, do())
	return got(one[int](tx, query))(t) - before
}

func TestLookUpsInPostgresReadFewRows(t *testing.T) {
	const many, few, recordSet = 200, 20, RecordSet[int]("shelf")
	fill := func(tx *Tx) error {
		for i := range many {
			word := fmt.Sprint("w", i)
			it := item.Item{Identity: word, Digest: word + "d", Thread: word, Source: fmt.Sprint(i % 2), Time: now}
			must(t, errOf(tx.PutItem(&it, JoinTerms(word))))
			must(t, errOf(tx.AddEvidence(mind.Evidence{Key: fmt.Sprint("k", i%2), Label: mind.Supported, Story: word, Item: it.ID, Judge: mind.Origin{Kind: mind.Human}})))
			must(t, tx.AddAct(mind.Act{Signature: word}))
			must(t, recordSet.Put(tx, Tag{ID: word, Key: word}, i))
			must(t, tx.Append(mind.Restored(mind.Revision{Mark: tx.Mark(), Entry: mind.Entry{Key: fmt.Sprint("k", i%2), Kind: mind.Belief, Status: mind.Open}})))
		}
		// A table of a few pages is rightly read whole.
		return tx.exec(`INSERT INTO evidence SELECT $1, -n, 'k1', 'unrelated', n, 1, '', 0, '', 0, '', '', '', '', '' FROM generate_series(1, 2000) n`)
	}
	check := func(tx *Tx) error {
		for name, do := range map[string]func() error{
			"PutItem":           func() error { return errOf(tx.PutItem(&item.Item{Identity: "new", Digest: "d"}, Terms{})) },
			"Entry":             func() error { return errOf(tx.Entry("k1")) },
			"Entries":           func() error { return errOf(tx.Entries()) },
			"Holding":           func() error { return errOf(tx.Holding("w7")) },
			"CountHoldingAfter": func() error { return errOf(tx.CountHoldingAfter("w7", 0)) },
			"LatestHolding":     func() error { return errOf(tx.LatestHolding([]string{"w7"}, []string{"1"}, many, 9)) },
			"Around":            func() error { return errOf(tx.Around(item.Item{Thread: "w7"}, 2, nil)) },
			"Sources":           func() error { return errOf(tx.Sources()) },
			"Item":              func() error { return errOf(tx.Item(7)) },
			"EvidenceFromItem":  func() error { return errOf(tx.EvidenceFromItem(7)) },
			"LiveEvidence":      func() error { return errOf(tx.LiveEvidence()) },
			"LiveEvidenceOf":    func() error { return errOf(tx.LiveEvidenceOf([]string{"k1"})) },
			"Awaiting":          func() error { return errOf(tx.Awaiting(nil, now, 0.5, 10)) },
			"AwaitingByKey":     func() error { return errOf(tx.AwaitingByKey(nil)) },
			"OutlinesDoubted":   func() error { return errOf(tx.OutlinesDoubted()) },
			"BareDoubts":        func() error { return errOf(tx.BareDoubts("k1")) },
			"Doubted":           func() error { return errOf(tx.Doubted("k1", 0)) },
			"Repeats":           func() error { return errOf(tx.Repeats(mind.Act{Signature: "w7"})) },
			"Get":               func() error { return errOf(recordSet.Get(tx, "w7")) },
			"About":             func() error { return errOf(recordSet.About(tx, "w7")) },
			"UpTo":              func() error { return errOf(recordSet.UpTo(tx, "w7")) },
		} {
			if n := rowsRead(t, tx, do); n > few {
				t.Errorf("%s read %d rows of %s", name, n, tx.store.name)
			}
		}
		if n := rowsRead(t, tx, func() error { return errOf(tx.ItemByExternalID("none")) }); n < many {
			t.Errorf("a scan is counted as %d rows", n)
		}
		return nil
	}
	s := openStore(t, pgtest.Database(t))
	for _, name := range []string{"before-statistics", "after-statistics"} {
		s := got(s.Beside(t.Context(), name))(t)
		must(t, s.Write(t.Context(), now, fill))
		must(t, s.Read(t.Context(), now, func(tx *Tx) error { return errOf(tx.Entries()) })) // marks replaced rows as dead
		must(t, s.Write(t.Context(), now, check))
		must(t, errOf(s.db.ExecContext(t.Context(), "ANALYZE items, item_terms, entries, revisions, evidence, acts, records")))
	}
}
