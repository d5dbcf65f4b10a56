package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io/fs"
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing/fstest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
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
	if err := adoptLibpqOptions(config); err != nil {
		return nil, err
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, wait.connect)
	config.RuntimeParams["search_path"] = schema
	config.RuntimeParams["lock_timeout"] = cmp.Or(config.RuntimeParams["lock_timeout"], wait.lock)
	settings := planned(sessionSettings(config))
	db := sql.OpenDB(textConnector{stdlib.GetConnector(*config, stdlib.OptionAfterConnect(setUpSession(config, settings)))})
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

// A cachedStatement is prepared by pgx, once for each connection.
type cachedStatement struct {
	tx    *sql.Tx
	query string
}

func (c cachedStatement) ExecContext(ctx context.Context, args ...any) (sql.Result, error) {
	return c.tx.ExecContext(ctx, c.query, args...)
}

func (c cachedStatement) QueryContext(ctx context.Context, args ...any) (*sql.Rows, error) {
	return c.tx.QueryContext(ctx, c.query, args...)
}

func (c cachedStatement) QueryRowContext(ctx context.Context, args ...any) *sql.Row {
	return c.tx.QueryRowContext(ctx, c.query, args...)
}

// turns queue a process's writers by Mind before they take a connection, so
// that those who wait for one Mind cannot use up the pool.
type turns struct{ byMind sync.Map }

type turn struct {
	taken   chan struct{}
	waiting atomic.Int32
	holder  atomic.Pointer[Tx]
}

func (s *Store) turn() *turn {
	known, ok := s.turns.byMind.Load(s.mind)
	if !ok {
		known, _ = s.turns.byMind.LoadOrStore(s.mind, &turn{taken: make(chan struct{}, 1)})
	}
	return known.(*turn)
}

func (s *Store) writePostgres(ctx context.Context, now time.Time, do func(*Tx) error) error {
	turn := s.turn()
	turn.waiting.Add(1)
	select {
	case turn.taken <- struct{}{}:
		turn.waiting.Add(-1)
	case <-ctx.Done():
		turn.waiting.Add(-1)
		return ctx.Err()
	}
	defer func() { <-turn.taken }()
	// Once the Mind's row is locked, each statement must see what the last writer left.
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return s.explain(err)
	}
	return s.explain(s.run(ctx, tx, now, true, func(t *Tx) error {
		turn.holder.Store(t)
		defer turn.holder.Store(nil)
		return do(t)
	}))
}

// contendedPostgres asks on the writer's own connection, since the pool may have no other.
func (s *Store) contendedPostgres() bool {
	turn := s.turn()
	waited := turn.waiting.Load() > 0
	if t := turn.holder.Load(); t != nil && !waited {
		const query = "SELECT EXISTS (SELECT 1 FROM pg_locks WHERE NOT granted AND transactionid = pg_current_xact_id()::xid)"
		_ = t.tx.QueryRowContext(t.ctx, query).Scan(&waited) // the writer's next statement meets any error
	}
	return waited
}

// Every index starts with mind_id. If the planner believes that a Mind has one
// row, all of them look as good, and it may read the whole Mind for each look-up.
// It believes that of a new table, and of a Mind that is newer than its statistics.

// planned adds the settings under which one plan, by index, serves every Mind.
func planned(settings map[string]string) map[string]string {
	for name, value := range map[string]string{
		"plan_cache_mode": "force_generic_plan", "enable_seqscan": "off", "enable_hashjoin": "off", "enable_mergejoin": "off",
		"random_page_cost": "1.1", "jit": "off",
	} {
		settings[name] = cmp.Or(settings[name], value)
	}
	return settings
}

// firstStatistics shows the planner a typical Mind, in the transaction that
// makes the tables, and empties them again. Real statistics replace these.
const firstStatistics = `
-- +goose StatementBegin
DO $$
DECLARE t RECORD;
BEGIN
	FOR t IN SELECT table_name AS name, string_agg(CASE
			WHEN column_name IN ('mind_id', 'kind', 'status') THEN '0'
			WHEN column_name IN ('label', 'state') THEN 'n % 5'
			WHEN column_name = 'key' AND table_name = 'evidence' THEN '0'
			WHEN data_type = 'boolean' THEN 'n = 1'
			WHEN data_type = 'text' THEN 'n || ' || quote_literal(column_name)
			ELSE 'n' END, ', ' ORDER BY ordinal_position) AS sample
		FROM information_schema.columns WHERE table_schema = current_schema GROUP BY 1
		HAVING bool_or(column_name = 'mind_id')
	LOOP
		EXECUTE format('INSERT INTO %1$I SELECT %2$s FROM generate_series(1, 20) n; ANALYZE %1$I; DELETE FROM %1$I', t.name, t.sample);
	END LOOP;
END $$;
-- +goose StatementEnd
`

const undefinedTable = "42P01"

func sqlState(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

func (s *Store) explainPostgres(err error) error {
	if _, known := errors.AsType[*fault.Error](err); known || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	refusal, _ := errors.AsType[*pgconn.PgError](err)
	connecting, _ := errors.AsType[*pgconn.ConnectError](err)
	switch code := sqlState(err); {
	case code == "28P01" || code == "28000":
		return fault.Failed(s.path+" refused the login: "+refusal.Message, "check the user and the password, in the address, PGPASSWORD or ~/.pgpass")
	case code == "3D000":
		return fault.Failed("there is no database at "+s.path, "make it with createdb, or name another")
	case code == "42501" || code == "3F000": // the second is for a schema that the user cannot see
		return fault.Failed("the user of "+s.path+" lacks a right: "+refusal.Message,
			"grant that user CREATE on the database, or make them the owner of a schema named "+schema)
	case code == "53100":
		return fault.Failed("the disk that holds "+s.path+" is full, so this change was not stored", "free some space and run it again")
	case code == "53300":
		return fault.Failed(s.path+" has no connection to spare", "raise its max_connections, or lower "+poolParameter+" in the address")
	case code == "55P03":
		return fault.Failed("the Mind at "+s.path+" is locked by another process", "wait for that to finish, and try again")
	case code == "25006":
		return fault.Failed(s.path+" is read-only", "name the primary server")
	case code == "XX001" || code == "XX002" || errors.Is(err, errUnreadable): // XX000 is any error at all, and poolers refuse logins with it
		return fault.Failed(s.path+" is corrupt, and has been left as it is", "restore it from a backup")
	case connecting != nil && refusal != nil:
		return fault.Failed(s.path+" refused the connection: "+refusal.Message, "check the address, the user and the password")
	case connecting != nil:
		lines := strings.Split(connecting.Unwrap().Error(), "\n") // one for each way that was tried
		return fault.Failed("cannot reach PostgreSQL at "+s.path+": "+strings.TrimSpace(lines[len(lines)-1]), "check that it is running, and the address")
	case strings.HasPrefix(code, "57P") || errors.Is(err, driver.ErrBadConn) || errors.Is(err, errLost):
		return fault.Failed("the connection to PostgreSQL at "+s.path+" was lost", "check that it is running, and try again")
	}
	return private.Explain(err)
}

// migrationLock is our own, so that another user of goose in the database does not hold us up.
const migrationLock = 0x6d696e6466756c

// migratePostgres is safe when many processes start at once.
func (s *Store) migratePostgres(ctx context.Context) (err error) {
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockID(migrationLock), lock.WithLockTimeout(1, 600), lock.WithUnlockTimeout(1, 1))
	if err != nil {
		return err
	}
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := locker.SessionLock(ctx, conn); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, locker.SessionUnlock(context.WithoutCancel(ctx), conn)) }()
	if version, err := s.version(ctx, s.db); err != nil || version == SchemaVersion() {
		return err
	}
	if err := createSchema(ctx, conn); err != nil {
		return err
	}
	// The queue comes first, so that a database of the latest version is complete.
	if err := s.migrateQueue(ctx); err != nil {
		return err
	}
	files, err := postgresMigrations()
	if err != nil {
		return err
	}
	return applyMigrations(ctx, goose.DialectPostgres, s.db, files)
}

// createSchema looks first, since IF NOT EXISTS needs the right to create even when it does nothing.
func createSchema(ctx context.Context, conn *sql.Conn) error {
	var exists bool
	err := conn.QueryRowContext(ctx, "SELECT to_regnamespace($1) IS NOT NULL", schema).Scan(&exists)
	if err == nil && !exists {
		_, err = conn.ExecContext(ctx, "CREATE SCHEMA "+schema)
	}
	return err
}

func postgresMigrations() (fs.FS, error) {
	names, err := migrations.ReadDir("migrations")
	files := fstest.MapFS{}
	for _, name := range names {
		text, err := migrations.ReadFile("migrations/" + name.Name())
		if err != nil {
			return nil, err
		}
		files[name.Name()] = &fstest.MapFile{Data: []byte(postgresMigration(string(text)))}
	}
	return files, err
}
