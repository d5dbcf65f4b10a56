//go:build unix

package promise

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

// The files of a fixture. It has one of the two stores.
const (
	fixtures     = "testdata/stored"
	sqliteFile   = "mind.db.gz"
	postgresFile = "postgres.sql.gz"
	exportFile   = "export.jsonl"
	manifestFile = "answers.json"
	rhythmFolder = "vibe-harness"
)

// A manifest is what the version that wrote a fixture said of it.
type manifest struct {
	Note       string            `json:"note"`
	Format     int               `json:"format"`
	Migrations map[string]string `json:"migrations"` // SHA-256 by name
	Token      string            `json:"token,omitempty"`
	Exchanges  []exchange        `json:"exchanges"`
}

// An exchange is a command, and what it printed under --json.
type exchange struct {
	At     string   `json:"at"`
	Args   []string `json:"args"`
	Input  string   `json:"input,omitempty"`
	Answer any      `json:"answer"`
}

func (u *user) ask(e exchange) (answer any) {
	u.t.Helper()
	u.set("MINDFUL_HARNESS_NOW=" + e.At)
	if e.Args[0] == "export" {
		return jsonLines(u.t, u.run("", e.Args...))
	}
	must(u.t, json.Unmarshal(u.run(e.Input, append([]string{"--json"}, e.Args...)...), &answer))
	return answer
}

func jsonLines(t *testing.T, text []byte) (values []any) {
	for line := range bytes.Lines(text) {
		var value any
		must(t, json.Unmarshal(line, &value))
		values = append(values, value)
	}
	return values
}

func migrationsIn(t *testing.T, tree string) map[string]string {
	files, err := filepath.Glob(filepath.Join(tree, "internal/store/migrations/*.sql"))
	must(t, err)
	digests := map[string]string{}
	for _, file := range files {
		digests[filepath.Base(file)] = fmt.Sprintf("%x", sha256.Sum256([]byte(read(t, file))))
	}
	return digests
}

func TestStoredFixturesOpenWhole(t *testing.T) {
	if *writing != "" {
		writeFixtures(t)
	}
	folders, err := filepath.Glob(fixtures + "/*")
	must(t, err)
	current := map[bool]bool{}
	for _, folder := range folders {
		var m manifest
		must(t, json.Unmarshal([]byte(read(t, filepath.Join(folder, manifestFile))), &m))
		_, noFile := os.Stat(filepath.Join(folder, sqliteFile))
		postgres := noFile != nil
		current[postgres] = current[postgres] || m.Format == app.SchemaVersion()
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			now := migrationsIn(t, checkout)
			for name, digest := range m.Migrations {
				if now[name] != digest {
					t.Errorf("the migration %s has changed since it was released; put it back, and add another", name)
				}
			}
			restored(t, folder, postgres).answersAs(m)
			importsWhole(t, filepath.Join(folder, exportFile))
		})
	}
	if !current[false] || !current[true] {
		t.Errorf("format %d needs a fixture on each database; CONTRIBUTING.md says how to write them", app.SchemaVersion())
	}
}

// restored returns a user who has a copy of a fixture.
func restored(t *testing.T, folder string, postgres bool) *user {
	u := newUser(t)
	u.withModel()
	must(t, os.CopyFS(filepath.Join(u.home, "."+rhythmFolder), os.DirFS(filepath.Join(folder, rhythmFolder))))
	if !postgres {
		must(t, os.WriteFile(u.withFile(), unzipped(t, filepath.Join(folder, sqliteFile)), 0o600))
		return u
	}
	conn, err := pgx.Connect(t.Context(), u.withPostgres())
	must(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), string(unzipped(t, filepath.Join(folder, postgresFile))))
	must(t, err)
	return u
}

func (u *user) withFile() string {
	file := filepath.Join(u.home, "mind.db")
	u.set("MINDFUL_HARNESS_STATE=" + file)
	return file
}

func (u *user) withPostgres() string {
	address := pgtest.Database(u.t)
	u.set("MINDFUL_HARNESS_STATE=" + address)
	return address
}

func unzipped(t *testing.T, file string) []byte {
	r, err := gzip.NewReader(bytes.NewBufferString(read(t, file)))
	must(t, err)
	data, err := io.ReadAll(r)
	must(t, err)
	return data
}

func (u *user) answersAs(m manifest) {
	for _, e := range m.Exchanges {
		for _, loss := range lost(e.Answer, u.ask(e), "") {
			u.t.Errorf("%q: %s", e.Args, loss)
		}
	}
	u.run("", "doctor")
	if m.Token != "" {
		if status, body := u.serve("--no-work")("/api/v1/entries/payments", m.Token); status != http.StatusOK {
			u.t.Errorf("the stored token gets %d: %s", status, body)
		}
	}
}

func importsWhole(t *testing.T, file string) {
	u, export := newUser(t), read(t, file)
	copied := filepath.Join(u.home, exportFile)
	must(t, os.WriteFile(copied, []byte(export), 0o600))
	u.run("", "import", copied)
	for _, loss := range lost(jsonLines(t, []byte(export)), jsonLines(t, u.run("", "export")), "") {
		t.Errorf("after an import: %s", loss)
	}
}
