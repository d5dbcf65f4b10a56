package app

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

var testNow = time.Date(2026, 12, 21, 9, 0, 0, 0, time.UTC)

// openMind opens an empty Mind for a person, with the clock standing still.
func openMind(t testing.TB) *App { return openState(t, pgtest.State(t)) }

// openFileMind is for a test that is about the Mind's file.
func openFileMind(t testing.TB) *App { return openState(t, pgtest.File(t)) }

func openState(t testing.TB, state string) *App {
	t.Helper()
	a, err := Open(t.Context(), Options{
		State: state, Actor: mind.Human, Now: func() time.Time { return testNow },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return a
}

// stored returns all that is in the Mind's files, or in PostgreSQL's tables.
func stored(t testing.TB, a *App) (all []byte) {
	if a.Postgres() {
		return pgtest.Rows(t, a.Path())
	}
	for _, path := range store.Files(a.Path()) {
		data, _ := os.ReadFile(path) // most are absent
		all = append(all, data...)
	}
	return all
}

// must(f())(t) is f's result, and ends the test if f fails.
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func believe(t testing.TB, a *App, key, value string, d mind.Draft) {
	t.Helper()
	d.Value, d.Alternatives = &value, []string{"not so", "too early to say"}
	must(a.Hold(t.Context(), Holding{Kind: mind.Belief, Key: key, Draft: d}))(t)
}

// ingestLines reads one JSON line for each map.
// linesFolders gives each test one file of lines, in which an id that comes again is a new version.
var linesFolders sync.Map

func ingestLines(t testing.TB, a *App, lines ...map[string]string) {
	t.Helper()
	var file strings.Builder
	for _, line := range lines {
		file.Write(must(json.Marshal(line))(t))
		file.WriteByte('\n')
	}
	folder, _ := linesFolders.LoadOrStore(t, t.TempDir())
	path := filepath.Join(folder.(string), "items.jsonl")
	if err := os.WriteFile(path, []byte(file.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	must(a.Ingest(t.Context(), Ingestion{Paths: []string{path}}))(t)
}

func sharedFiles(t testing.TB, pattern string) []string {
	t.Helper()
	paths := must(filepath.Glob(filepath.Join("../../../shared/data", pattern)))(t)
	if len(paths) == 0 {
		t.Skip("shared data is absent")
	}
	return paths
}
