package store

import (
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/pressly/goose/v3"
)

func TestCallsFromBeforeTheTalliesCountAgainstTheCaps(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mind.db")
	db, err := connect(path, "rwc")
	must(t, err)
	first, err := migrations.ReadFile("migrations/001_mind.sql")
	must(t, err)
	must(t, applyMigrations(t.Context(), goose.DialectSQLite3, db, fstest.MapFS{"001_mind.sql": {Data: first}}))
	midnight := time.Date(2026, 12, 21, 0, 0, 0, 0, time.FixedZone("Kathmandu", 345*60))
	for id, at := range []time.Duration{-time.Microsecond, 0, time.Minute, 23 * time.Hour, 24 * time.Hour} {
		_, err := db.Exec("INSERT INTO calls (mind_id, id, at, role, model, outcome, cost) VALUES (1, $1, $2, '', '', 'ok', $3)",
			100+id, midnight.Add(at).UnixMicro(), 1<<id)
		must(t, err)
	}
	must(t, db.Close())
	s, err := Open(t.Context(), path)
	must(t, err)
	defer s.Close()
	must(t, s.Write(t.Context(), midnight, func(tx *Tx) error {
		call := Call{Cost: 500}
		must(t, tx.AddCall(&call))
		call.Cost = 100
		must(t, tx.SettleCall(call))
		calls, cost, err := tx.Spent(midnight, midnight.AddDate(0, 0, 1))
		if calls != 4 || cost != 2+4+8+100 {
			t.Errorf("the day has %d calls, which cost %d", calls, cost)
		}
		return err
	}))
}
