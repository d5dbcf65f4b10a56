package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

// notExported has what a restored store rebuilds, or has of its own. Jobs stay
// behind so that an import sends nothing to a model, and calls with the caps that they count against.
// Tokens belong to a server, not to what its Mind knows.
var notExported = []string{
	"minds.id", "minds.name", "minds.watch", "minds.rewrites", versionTable + ".", "item_terms", "concordance", "sqlite_", "river_",
	"jobs.", "calls.", "call_tallies.", "pauses.", "duties.", "tokens.", "minds.last_job", "minds.tickets",
	"embedders.", "vectors.", "vector_sketches.", "verdicts.", "unjudged_items.",
}

// contents returns the values in each column, by table.column.
func contents(t *testing.T, s *Store) map[string][]string {
	t.Helper()
	values := map[string][]string{}
	must(t, s.Read(t.Context(), now, func(tx *Tx) error {
		query := "SELECT m.name || '.' || c.name FROM sqlite_schema m, pragma_table_info(m.name) c WHERE m.type = 'table' AND $1"
		if s.postgres {
			query = "SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema = current_schema AND $1 > 0"
		}
		names, err := list(tx, column[string], query)
		for _, name := range names {
			if !slices.ContainsFunc(notExported, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
				table, _, _ := strings.Cut(name, ".")
				values[name], err = list(tx, func(rows *sql.Rows) (string, error) {
					value, err := column[any](rows)
					return fmt.Sprint(value), err
				}, "SELECT "+name+" FROM "+table+" WHERE $1 > 0 ORDER BY 1")
				must(t, err)
			}
		}
		return err
	}))
	return values
}

// fillEveryColumn gives each column a value that is not its zero.
func fillEveryColumn(tx *Tx) error {
	it := item.Item{Identity: "i", ExternalID: "x", Source: "s", Location: "l", Title: "t", Author: "a", Thread: "h", Time: now, Bulk: true, Text: "b", Event: &item.Event{}}
	var errs []error
	for _, it.Digest = range []string{"first", "second"} {
		errs = append(errs, errOf(tx.PutItem(&it, JoinTerms("b"))))
	}
	at := tx.Mark()
	e := mind.Entry{Key: "k", Kind: mind.Belief, Status: mind.Open, Origin: mind.Origin{Kind: mind.Human}, Born: at, Seen: mind.Cover{Mark: at}, Content: mind.Content{RestsOn: []string{"base"}, Project: "p", Rules: tripwire.Rules{IfChanged: []string{"f"}}}}
	return errors.Join(append(errs,
		tx.SetSetting("n", "v"),
		tx.Append(mind.Restored(mind.Revision{Mark: at, Origin: mind.Origin{Kind: mind.Human}, Undoes: 9, Entry: e})),
		errOf(tx.AddEvidence(mind.Evidence{
			Key: "k", Label: mind.Supported, Story: "s", Item: it.ID, Rule: "r", Score: 0.9, Differs: "d", PointsTo: "p",
			Judge: mind.Origin{Kind: mind.Model, Name: "m"}, Reason: "y", Quote: "q",
			Proposal: &mind.Proposal{ID: "p", Draft: mind.Draft{Cues: []string{}}},
		})),
		tx.AddAct(mind.Act{Signature: "s", Context: "c", Approved: true, Actor: mind.Agent, At: now.Add(time.Hour)}),
		RecordSet[string]("shelf").Put(tx, Tag{ID: "i", State: "s", Key: "k", Item: it.ID}, "<body>"),
	)...)
}

func restoreLine(tx *Tx, line archive.Line) error {
	switch {
	case line.Setting != nil:
		return errOf(tx.RestoreSetting(*line.Setting))
	case line.Item != nil:
		return tx.RestoreItem(*line.Item, Terms{})
	case line.Revision != nil:
		return tx.RestoreRevision(*line.Revision)
	case line.Evidence != nil:
		return errOf(tx.RestoreEvidence(*line.Evidence))
	case line.Act != nil:
		return errOf(tx.RestoreAct(*line.Act))
	case line.Record != nil:
		return errOf(tx.RestoreRecord(*line.Record))
	}
	tx.Advance(*line.Counters)
	return nil
}

func TestEveryColumnSurvivesAnExport(t *testing.T) {
	from, to := newStore(t), newStore(t)
	must(t, from.Write(t.Context(), now, fillEveryColumn))
	var file bytes.Buffer
	out := archive.NewWriter(&file)
	must(t, from.Read(t.Context(), now, func(tx *Tx) error { return tx.Dump(out.Write) }))
	must(t, out.Close())
	must(t, to.Write(t.Context(), now.AddDate(1, 0, 0), func(tx *Tx) error {
		return archive.Read(&file, func(_ int, line archive.Line) error { return restoreLine(tx, line) })
	}))
	restored := contents(t, to)
	for name, want := range contents(t, from) {
		if !slices.ContainsFunc(want, func(value string) bool { return !slices.Contains([]string{"", "0", "false", "<nil>"}, value) }) {
			t.Errorf("%s is never filled: add it to Dump, to the restore and to fillEveryColumn", name)
		} else if !slices.Equal(restored[name], want) {
			t.Errorf("%s is %q after an export and import, want %q", name, restored[name], want)
		}
		if table, _, _ := strings.Cut(name, "."); table != "minds" && !slices.Contains(tables, table) {
			t.Errorf("Clear leaves %s", table)
		}
	}
}

func TestVerifySeesWhatIsOutOfStep(t *testing.T) {
	for damage, want := range map[string][3]int{
		"SELECT $1":                                             {0, 0, 0},
		"DELETE FROM item_terms WHERE " + inMind:                {1, 0, 0},
		"DELETE FROM items WHERE mind_id = $1":                  {0, 1, 1},
		"DELETE FROM item_tallies WHERE mind_id = $1":           {0, 0, 1},
		"DELETE FROM entries WHERE mind_id = $1":                {0, 0, 1},
		"UPDATE minds SET seq = 1, last_item = 0 WHERE id = $1": {0, 0, 2},
	} {
		s := newStore(t)
		must(t, s.Write(t.Context(), now, fillEveryColumn))
		must(t, s.Write(t.Context(), now, func(tx *Tx) error {
			must(t, tx.exec(damage))
			missing, stray, err := tx.IndexGaps()
			must(t, err)
			wrong, err := tx.WrongTotals()
			if got := [3]int{missing, stray, len(wrong)}; got != want {
				t.Errorf("after %s: %v %q, want %v", damage, got, wrong, want)
			}
			return err
		}))
	}
}
