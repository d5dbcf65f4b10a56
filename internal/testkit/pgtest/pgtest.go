// Package pgtest gives tests a real PostgreSQL.
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Variable holds the address of a server on which tests may make databases.
const Variable = "MINDFUL_HARNESS_TEST_POSTGRES"

// Choice is set to "postgres" to run the tests that suit either database on that one.
const Choice = "MINDFUL_HARNESS_TEST_DATABASE"

// Chosen reports whether such tests run on PostgreSQL.
func Chosen() bool { return os.Getenv(Choice) == "postgres" }

// State returns where a test may keep a new Mind, on the chosen database.
func State(t testing.TB) string {
	t.Helper()
	if Chosen() {
		return Database(t)
	}
	return File(t)
}

// File returns where a test that is about SQLite's files may keep a new Mind.
func File(t testing.TB) string { return filepath.Join(t.TempDir(), "mind.db") }

// Database returns the address of a new, empty database, which is dropped after the test.
func Database(t testing.TB) string {
	t.Helper()
	server := os.Getenv(Variable)
	if server == "" {
		t.Skip("PostgreSQL is not at hand: set " + Variable)
	}
	address, drop, err := Create(server)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := drop(); err != nil {
			t.Error(err)
		}
	})
	return address
}

// Rows returns, as text, every row of every table of ours in a database.
func Rows(t testing.TB, address string) (text []byte) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	err = conn.QueryRow(t.Context(), `SELECT string_agg(query_to_xml(format('TABLE %I.%I', schemaname, tablename), false, false, '')::text, '')
		FROM pg_tables WHERE schemaname = 'mindful_harness'`).Scan(&text)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// Create makes an empty database on a server.
func Create(server string) (address string, drop func() error, err error) {
	u, err := url.Parse(server)
	if err != nil {
		return "", nil, err
	}
	name := "test_" + strings.ToLower(rand.Text())
	u.Path = "/" + name
	return u.String(), func() error { return run(server, "DROP DATABASE "+name+" WITH (FORCE)") }, run(server, "CREATE DATABASE "+name)
}

func run(address, statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}
