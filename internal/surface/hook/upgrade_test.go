package hook

import (
	"database/sql"
	"os"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// downgrade moves the entries into a store that has had only the first migration.
func (w world) downgrade() *sql.DB {
	first, err := os.ReadFile("../../store/migrations/001_mind.sql")
	w.must(err)
	newer := w.state() + ".newer"
	w.must(os.Rename(w.state(), newer))
	db, err := sql.Open("sqlite", w.state())
	w.must(err)
	w.Cleanup(func() { w.must(db.Close()) })
	db.SetMaxIdleConns(0)
	_, err = db.ExecContext(w.Context(), "PRAGMA journal_mode = WAL; "+string(first)+`
		ATTACH $1 AS newer;
		CREATE TABLE mind_schema AS SELECT * FROM newer.mind_schema WHERE version_id <= 1;
		UPDATE minds SET seq = (SELECT seq FROM newer.minds);
		INSERT INTO revisions SELECT * FROM newer.revisions;
		INSERT INTO entries SELECT * FROM newer.entries`, newer)
	w.must(err)
	return db
}

func TestHooksGoOnBetweenAnUpgradeAndTheMigration(t *testing.T) {
	w := newWorld(t)
	w.believe(mind.Human, "deps", "Nothing needs cgo", w.watching("go.mod"))
	w.believe(mind.Human, "ship", "One static binary will do", mind.Draft{RestsOn: []string{"deps"}})
	db := w.downgrade()
	w.says(w.start(), "Nothing needs cgo", "!IN DOUBT")
	w.says(w.editGoMod("changed"), "IN DOUBT", `Resting on it: "ship"`)
	w.send("SessionEnd", nil)
	w.says(w.prompt("build the static binary"), `rests on "deps"`)
	w.says(w.status(), " 2 doubts")
	w.says(w.editGoMod("go 1.22"))
	w.says(w.status(), " 0 doubts")
	var format int
	if w.must(db.QueryRowContext(t.Context(), "SELECT MAX(version_id) FROM mind_schema").Scan(&format)); format != 1 {
		t.Errorf("a hook migrated the store to format %d", format)
	}
}
