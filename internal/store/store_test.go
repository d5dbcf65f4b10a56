package store

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

var now = time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T) *Store { return openStore(t, pgtest.State(t)) }

// fileStore is for tests of SQLite's own files, catalogue and plans.
func fileStore(t *testing.T) *Store { return openStore(t, pgtest.File(t)) }

func openStore(t *testing.T, state string) *Store {
	t.Helper()
	s, err := Open(t.Context(), state)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func put(tx *Tx, word string) error {
	_, err := tx.PutItem(&item.Item{Identity: word, Digest: word, Text: word, Time: now}, JoinTerms(word))
	return err
}

func TestSchemaVersionMatchesMigrations(t *testing.T) {
	files, err := migrations.ReadDir("migrations")
	must(t, err)
	for i, file := range files {
		if want := fmt.Sprintf("%03d_", i+1); !strings.HasPrefix(file.Name(), want) {
			t.Errorf("migration %s should start with %s", file.Name(), want)
		}
	}
	s := newStore(t)
	if version, err := s.version(t.Context(), s.db); err != nil || version != SchemaVersion() {
		t.Errorf("a new store has format %d (%v), want %d", version, err, SchemaVersion())
	}
}

func TestClearKnowsEveryTableButTokens(t *testing.T) {
	must(t, fileStore(t).Read(t.Context(), now, func(tx *Tx) error {
		inSchema, err := list(tx, column[string], `SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c
			WHERE $1 AND t.type = 'table' AND c.name = 'mind_id' AND t.name <> 'tokens' ORDER BY t.name`)
		if cleared := slices.Sorted(slices.Values(tables)); !slices.Equal(inSchema, cleared) {
			t.Errorf("the schema has %v, and Clear empties %v", inSchema, cleared)
		}
		return err
	}))
}

func TestScrubLeavesNoText(t *testing.T) {
	const secret = "marzipanheist"
	s := fileStore(t)
	onDisk := func() bool {
		return slices.ContainsFunc(databaseSuffixes, func(suffix string) bool {
			data, _ := os.ReadFile(s.path + suffix) // not every side file exists
			return bytes.Contains(data, []byte(secret))
		})
	}
	must(t, s.Write(t.Context(), now, func(tx *Tx) error { return put(tx, secret) }))
	if !onDisk() {
		t.Fatal("the text was never on disk")
	}
	must(t, s.Write(t.Context(), now, func(tx *Tx) error { return tx.Clear() }))
	must(t, s.Scrub(t.Context()))
	if onDisk() {
		t.Error("the text is still on disk")
	}
}

func TestAnyTextIsATerm(t *testing.T) {
	must(t, newStore(t).Write(t.Context(), now, func(tx *Tx) error {
		for i, term := range []string{"or", "NEAR", "東京", "café", `"`, "*", ""} {
			must(t, put(tx, term))
			ids, err := tx.Holding(term)
			if isWord := i < 4; err != nil || (isWord && !slices.Equal(ids, []int64{int64(i + 1)})) {
				t.Errorf("Holding(%q) = %v, %v", term, ids, err)
			}
		}
		return nil
	}))
}

func TestAWaitingWriterIsSeen(t *testing.T) {
	s := newStore(t)
	second := make(chan error, 1)
	must(t, s.Write(t.Context(), now, func(tx *Tx) error {
		if s.Contended() {
			t.Error("contended with no other writer")
		}
		go func() { second <- s.Write(t.Context(), now, func(tx *Tx) error { return put(tx, "second") }) }()
		for !s.Contended() {
			if len(second) > 0 {
				t.Fatal("the second writer ended without being seen:", <-second)
			}
			runtime.Gosched()
		}
		return put(tx, "first")
	}))
	must(t, <-second)
	must(t, s.Read(t.Context(), now, func(tx *Tx) error {
		if n := tx.Counters().Items; n != 2 || s.Contended() {
			t.Errorf("%d items, contended %v; want 2 and false", n, s.Contended())
		}
		return nil
	}))
}
