package store

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"net"
	"net/url"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

// outsider is somebody else's connection to the database.
func outsider(t *testing.T, address string) *sql.DB {
	db := got(sql.Open("pgx", address))(t)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func changed(t *testing.T, address string, change func(*url.URL)) string {
	u := got(url.Parse(address))(t)
	change(u)
	return u.String()
}

func option(name, value string) func(*url.URL) {
	return func(u *url.URL) {
		options := u.Query()
		options.Set(name, value)
		u.RawQuery = options.Encode()
	}
}

func TestManyFirstStartsShareOneSchemaAndLeaveOtherTablesAlone(t *testing.T) {
	address := pgtest.Database(t)
	other := outsider(t, address)
	must(t, errOf(other.ExecContext(t.Context(), "CREATE TABLE items AS SELECT 'theirs' AS name; CREATE TABLE mind_schema (x int)")))
	if s, err := OpenReadOnly(t.Context(), address, DefaultMind); s != nil || err != nil || got(Size(t.Context(), address))(t) != 0 {
		t.Fatal("a glance found or made a Mind:", err)
	}
	var starts sync.WaitGroup
	for _, word := range strings.Fields("a b c d") {
		starts.Go(func() {
			s, err := Open(t.Context(), address)
			if err == nil {
				err = errors.Join(s.Write(t.Context(), now, func(tx *Tx) error { return put(tx, word) }), s.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	starts.Wait()
	must(t, openStore(t, address).Write(t.Context(), now, func(tx *Tx) error {
		if c := tx.Counters(); c.Items != 4 || c.LastItem != 4 {
			t.Errorf("%+v", c)
		}
		return tx.Clear()
	}))
	var name string
	var tables int
	must(t, other.QueryRowContext(t.Context(), "SELECT name, (SELECT COUNT(*) FROM pg_tables WHERE schemaname = 'public') FROM items").Scan(&name, &tables))
	if name != "theirs" || tables != 2 {
		t.Errorf("their row is %q, among %d tables", name, tables)
	}
}

func TestAWriterHoldsUpOnlyItsOwnMind(t *testing.T) {
	address := pgtest.Database(t)
	s := openStore(t, address)
	elsewhere := openStore(t, changed(t, address, option("pool_max_conns", "3")))
	beside := got(elsewhere.Beside(t.Context(), "beside"))(t)
	openExisting := got(OpenReadOnly(t.Context(), address, DefaultMind))(t)
	defer openExisting.Close()
	var waiters sync.WaitGroup
	must(t, s.Write(t.Context(), now, func(tx *Tx) error {
		must(t, put(tx, "first"))
		for _, word := range strings.Fields("a b c d e f") { // more than the pool holds
			waiters.Go(func() {
				if err := elsewhere.Write(t.Context(), now, func(tx *Tx) error { return put(tx, word) }); err != nil {
					t.Error(err)
				}
			})
		}
		for !s.Contended() && !t.Failed() {
			runtime.Gosched()
		}
		if err := openExisting.TryWrite(t.Context(), now, func(*Tx) error { return nil }); err == nil || !strings.Contains(err.Error(), "locked") {
			t.Errorf("a glance's write gave %v", err)
		}
		return beside.Write(t.Context(), now, func(tx *Tx) error { return put(tx, "beside") })
	}))
	waiters.Wait()
	must(t, s.Read(t.Context(), now, func(tx *Tx) error {
		must(t, elsewhere.Write(t.Context(), now, func(tx *Tx) error { return put(tx, "late") }))
		if n := len(got(tx.Items(ItemFilter{Limit: 99}))(t)); n != 7 {
			t.Errorf("the snapshot has %d items, want 7", n)
		}
		return nil
	}))
}

func TestAStoreOutlivesItsConnections(t *testing.T) {
	address := pgtest.Database(t)
	s, other := openStore(t, address), outsider(t, address)
	cut := func() {
		must(t, errOf(other.ExecContext(t.Context(), `SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
			WHERE datname = current_database() AND application_name = 'mindful-harness'`)))
	}
	err := s.Write(t.Context(), now, func(tx *Tx) error {
		must(t, put(tx, "lost"))
		cut()
		return put(tx, "too")
	})
	if err == nil || !strings.Contains(err.Error(), "was lost") {
		t.Errorf("a write that was cut off gave %v", err)
	}
	must(t, errOf(s.Minds(t.Context())))
	cut()
	must(t, errOf(s.Minds(t.Context())))
	cut()
	must(t, s.Write(t.Context(), now, func(tx *Tx) error {
		if tx.Counters().Items != 0 {
			t.Error("half a write was kept")
		}
		return nil
	}))
}

func TestPostgresErrorsArePlainAndKeepThePassword(t *testing.T) {
	const secret = "marzipan"
	address := pgtest.Database(t)
	s, other := openStore(t, address), outsider(t, address)
	with := func(change func(*url.URL)) string {
		return changed(t, address, func(u *url.URL) {
			if _, has := u.User.Password(); !has {
				u.User = url.UserPassword(u.User.Username(), secret)
			}
			change(u)
		})
	}
	check := func(want string, err error) {
		t.Helper()
		if _, plain := errors.AsType[*fault.Error](err); !plain || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	closed := got((&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	must(t, closed.Close())
	role := "test_" + strings.ToLower(rand.Text())
	must(t, errOf(other.ExecContext(t.Context(), "CREATE ROLE "+role+" LOGIN PASSWORD '"+secret+"'")))
	defer func() { must(t, errOf(other.ExecContext(t.Context(), "DROP ROLE "+role))) }()
	must(t, errOf(s.db.ExecContext(t.Context(), "UPDATE mind_schema SET version_id = version_id + 100")))
	for bad, want := range map[string]string{
		with(func(u *url.URL) { u.Host = closed.Addr().String() }):                                   "cannot reach",
		with(func(u *url.URL) { u.Path = "/" + role }):                                               "no database",
		with(func(u *url.URL) { u.User = url.UserPassword(role+"x", secret) }):                       "refused the login",
		with(func(u *url.URL) { u.RawQuery = "sslmode=" + secret }):                                  "cannot be read",
		with(func(u *url.URL) { u.RawQuery = "pool_max_conns=1" }):                                   "3 or more",
		with(option("sslpassword", secret)):                                                          "newer",
		with(func(u *url.URL) { u.User = url.UserPassword(role, secret) }):                           "lacks a right",
		changed(t, pgtest.Database(t), func(u *url.URL) { u.User = url.UserPassword(role, secret) }): "lacks a right",
		"postgres://me:1/" + secret + "@" + closed.Addr().String() + "/db":                           "cannot be read",
		"postgres://me:1@" + secret + "@" + closed.Addr().String() + "/db":                           "cannot be read",
	} {
		check(want, errOf(Open(t.Context(), bad)))
		if strings.Contains(Shown(bad), secret) {
			t.Errorf("shown as %s", Shown(bad))
		}
	}
	check("is full", s.explain(&pgconn.PgError{Code: "53100"}))
}
