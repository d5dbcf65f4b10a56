package store

import (
	"cmp"
	"context"
	"database/sql"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

const (
	// schema holds all that we make in a database, so that others' tables are never touched.
	schema = "mindful_harness"

	poolParameter = "pool_max_conns"
	defaultPool   = 6 // a dozen processes fit in PostgreSQL's default of 100
	leastPool     = 3 // migrating holds two
)

// patience is how long to wait for the server and for a lock, unless the address says.
type patience struct {
	connect time.Duration
	lock    string
}

var usualPatience = patience{connect: 5 * time.Second, lock: "60s"}

// IsPostgres reports whether a state names a PostgreSQL database rather than a file.
func IsPostgres(state string) bool {
	scheme, _, ok := strings.Cut(state, "://")
	return ok && (strings.EqualFold(scheme, "postgres") || strings.EqualFold(scheme, "postgresql"))
}

// Postgres reports whether the Mind is in PostgreSQL, and so has no file.
func (s *Store) Postgres() bool { return s.postgres }

func openPostgres(ctx context.Context, address string) (*Store, error) {
	s, err := connectPostgres(address, usualPatience)
	if err != nil {
		return nil, err
	}
	version, err := s.version(ctx, s.db)
	if err == nil && version < SchemaVersion() {
		err = s.migratePostgres(ctx)
	}
	if err != nil {
		_ = s.db.Close() // the first error is the one to report
		return nil, s.explain(err)
	}
	return s, nil
}

// connectPostgres reads an address. Connections are made as they are needed.
func connectPostgres(address string, wait patience) (*Store, error) {
	config, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	pool, err := strconv.Atoi(cmp.Or(config.RuntimeParams[poolParameter], strconv.Itoa(defaultPool)))
	if err != nil || pool < leastPool {
		return nil, fault.Invalid(poolParameter+" must be a whole number, "+strconv.Itoa(leastPool)+" or more", "mend the PostgreSQL address")
	}
	delete(config.RuntimeParams, poolParameter)
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, wait.connect)
	config.RuntimeParams["search_path"] = schema
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "mindful-harness")
	config.RuntimeParams["lock_timeout"] = cmp.Or(config.RuntimeParams["lock_timeout"], wait.lock)
	db := sql.OpenDB(textConnector{stdlib.GetConnector(planned(config))})
	db.SetMaxOpenConns(pool)
	db.SetMaxIdleConns(pool)
	db.SetConnMaxIdleTime(5 * time.Minute)
	return &Store{db: db, path: shownAddress(config), mind: defaultMind, name: DefaultMind, postgres: true, config: config, turns: &turns{}}, nil
}

// parseAddress repeats nothing of a bad address, since any part of it may be the password.
func parseAddress(address string) (*pgx.ConnConfig, error) {
	_, rest, _ := strings.Cut(address, "://")
	bad := fault.Invalid("the PostgreSQL address cannot be read",
		"write it like postgres://user:password@host:5432/database?sslmode=require, with signs in the password percent-encoded, and check any file that it names")
	// A bare / or @ in a password, or an & in place of the ?, would make it pass for a host or a database.
	before, _, _ := strings.Cut(rest, "?")
	at := max(strings.Index(before, "@"), 0)
	if strings.Count(before, "@") > 1 || strings.Contains(before[:at], "/") || strings.Contains(before[at:], "password=") {
		return nil, bad
	}
	config, err := pgx.ParseConfig("postgres://" + rest)
	if err != nil {
		return nil, bad
	}
	return config, nil
}

// shownAddress leaves out the password, and the options, which may hold one.
func shownAddress(c *pgx.ConnConfig) string {
	u := url.URL{Scheme: "postgres", User: url.User(c.User), Host: net.JoinHostPort(c.Host, strconv.Itoa(int(c.Port))), Path: "/" + c.Database}
	if strings.HasPrefix(c.Host, "/") {
		u.Host, u.RawQuery = "", "host="+c.Host+"&port="+strconv.Itoa(int(c.Port))
	}
	return u.String()
}

// HasPassword reports whether a state is an address that holds a password.
func HasPassword(state string) bool {
	if !IsPostgres(state) {
		return false
	}
	_, rest, _ := strings.Cut(state, "://")
	user, _, named := strings.Cut(rest, "@")
	return (named && strings.Contains(user, ":")) || strings.Contains(rest, "password=")
}

// Size returns how many bytes the PostgreSQL database at an address gives to
// Minds, which is 0 before its first use.
func Size(ctx context.Context, address string) (size int64, err error) {
	s, err := connectPostgres(address, usualPatience)
	if err != nil {
		return 0, err
	}
	defer s.Close()
	err = s.db.QueryRowContext(ctx, `SELECT COALESCE(SUM(pg_total_relation_size(oid)), 0) FROM pg_class
		WHERE relkind = 'r' AND relnamespace = to_regnamespace($1)`, schema).Scan(&size)
	return size, s.explain(err)
}

// Shown returns a state as it may be printed: an address comes without its password.
func Shown(state string) string {
	if !IsPostgres(state) {
		return state
	}
	config, err := parseAddress(state)
	if err != nil {
		return "postgres://…"
	}
	return shownAddress(config)
}
