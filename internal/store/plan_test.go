package store

import (
	"database/sql"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// plan returns the steps of each statement that do runs.
func plan(t *testing.T, s *Store, do func(*Tx) error) (steps []string) {
	t.Helper()
	must(t, s.Write(t.Context(), now, func(tx *Tx) error {
		must(t, do(tx))
		var queries []string
		for query := range tx.statements {
			queries = append(queries, query)
		}
		for _, query := range queries {
			numbers := regexp.MustCompile(`\$\d+`).FindAllString(query, -1)
			slices.Sort(numbers)
			more, err := list(tx, func(rows *sql.Rows) (step string, err error) {
				err = rows.Scan(new(int), new(int), new(int), &step)
				return step, err
			}, "EXPLAIN QUERY PLAN "+query, make([]any, len(slices.Compact(numbers))-1)...)
			must(t, err)
			steps = append(steps, more...)
		}
		return nil
	}))
	return steps
}

// Every index starts with mind_id, so a SEARCH may still read a whole table.
// A step is therefore unbounded unless it has one of these forms.
var bounded = regexp.MustCompile(strings.Join([]string{
	`^(SEARCH|SCAN) (minds|settings|entries|n)\b`,                  // these do not grow with items
	`^SCAN (tripped|challenged|supported)$`,                        // subqueries with a LIMIT
	`^SEARCH .* \(mind_id=\? AND (id|seq|item|digest|identity)=\?`, // one row, or one item's
	`^SEARCH .* \(mind_id=\? AND key=\? AND label=\?`,
	`^SEARCH .* evidence_arrivals \(mind_id=\? AND key=\?`,
	`^SCAN latest$`,
	`^SEARCH .* items_by_thread \(mind_id=\? AND thread=\? AND `, // with a LIMIT
	`^SEARCH .* items_by_source \(mind_id=\? AND source>\?`,      // likewise
	`^SEARCH item_tallies .* AND minute>\? AND minute<\?`,
	`^SCAN item_terms VIRTUAL TABLE INDEX \d+:M`, // a MATCH
}, "|"))

func unbounded(steps []string) []string {
	return slices.DeleteFunc(steps, func(step string) bool {
		return (!strings.HasPrefix(step, "SCAN ") && !strings.HasPrefix(step, "SEARCH ")) || bounded.MatchString(step)
	})
}

func errOf[T any](_ T, err error) error { return err }

func TestEverydayCommandsScanNothingThatGrows(t *testing.T) {
	s := fileStore(t)
	for name, do := range map[string]func(*Tx) error{
		"Settings":          func(tx *Tx) error { return errOf(tx.Settings()) },
		"Entry":             func(tx *Tx) error { return errOf(tx.Entry("k")) },
		"Entries":           func(tx *Tx) error { return errOf(tx.Entries()) },
		"EntriesOnFiles":    func(tx *Tx) error { return errOf(tx.EntriesOnFiles()) },
		"Holding":           func(tx *Tx) error { return errOf(tx.Holding("term")) },
		"CountHoldingAfter": func(tx *Tx) error { return errOf(tx.CountHoldingAfter("term", 0)) },
		"LatestHolding":     func(tx *Tx) error { return errOf(tx.LatestHolding([]string{"a", "b"}, []string{"mail"}, 9, 9)) },
		"Around":            func(tx *Tx) error { return errOf(tx.Around(item.Item{Thread: "t"}, 2, nil)) },
		"SameItem":          func(tx *Tx) error { return errOf(tx.SameItem(item.Item{})) },
		"Sources":           func(tx *Tx) error { return errOf(tx.Sources()) },
		"Item":              func(tx *Tx) error { return errOf(tx.Item(1)) },
		"CountItemsRead":    func(tx *Tx) error { return errOf(tx.CountItemsRead(time.Time{}, now)) },
		"UntrippedEvidence": func(tx *Tx) error { return errOf(tx.UntrippedEvidence("k")) },
		"Contenders":        func(tx *Tx) error { return errOf(tx.Contenders("k")) },
		"Quotes":            func(tx *Tx) error { return errOf(tx.Quotes("k", "supported")) },
		"FileEvidence":      func(tx *Tx) error { return errOf(tx.FileEvidence()) },
		"LiveEvidence":      func(tx *Tx) error { return errOf(tx.LiveEvidence()) },
		"Awaiting":          func(tx *Tx) error { return errOf(tx.Awaiting(nil, now, 0.5, 10)) },
		"AwaitingByKey":     func(tx *Tx) error { return errOf(tx.AwaitingByKey(nil)) },
		"RestateEvidence":   func(tx *Tx) error { return tx.RestateEvidence(mind.Evidence{}) },
		"RemoveEvidence":    func(tx *Tx) error { return tx.RemoveEvidence(mind.Evidence{}) },
	} {
		if steps := unbounded(plan(t, s, do)); len(steps) > 0 {
			t.Errorf("%s: %q", name, steps)
		}
	}
}

func TestEvidenceReadsOnlyItsEntry(t *testing.T) {
	steps := unbounded(plan(t, fileStore(t), func(tx *Tx) error { return errOf(tx.Evidence("k")) }))
	if len(steps) != 1 || !strings.HasSuffix(steps[0], "(mind_id=? AND key=?)") {
		t.Errorf("%q", steps)
	}
}

func TestThePlanCheckSeesAScan(t *testing.T) {
	steps := plan(t, fileStore(t), func(tx *Tx) error {
		return errOf(one[int](tx, "SELECT COUNT(*) FROM items WHERE mind_id = $1"))
	})
	if len(unbounded(slices.Clone(steps))) != 1 {
		t.Errorf("%q", steps)
	}
}
