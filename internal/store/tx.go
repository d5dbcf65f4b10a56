package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// A Tx is one transaction on one Mind, with one reading of the clock.
type Tx struct {
	Now time.Time

	ctx        context.Context
	tx         *sql.Tx
	store      *Store
	mind       int64
	statements map[string]*sql.Stmt
	counters   Counters
	backlog    backlog
	added      int           // items new in this transaction
	retallied  map[int64]int // items restored less those removed, by the minute in which they were read
	hushed     bool          // the jobs' causes are blank
	writing    bool
	committed  []func()
}

// Counters are a Mind's running totals.
type Counters struct {
	Seq      int64
	LastItem int64
	Items    int
	Watch    int64 // moves when a standing query changes
	Rewrites int64 // moves when a stored item changes, or history is rewritten
}

// Read runs do on a snapshot. It does not wait for writers.
func (s *Store) Read(ctx context.Context, now time.Time, do func(*Tx) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if s.postgres {
		options.Isolation = sql.LevelRepeatableRead
	}
	tx, err := s.db.BeginTx(ctx, options)
	if err != nil {
		return s.explain(err)
	}
	return s.explain(s.run(ctx, tx, now, false, do))
}

// Skim is Read for one that passes over much, and once. It keeps SQLite's cache
// small, since growing it costs more than the reading does.
func (s *Store) Skim(ctx context.Context, now time.Time, do func(*Tx) error) error {
	if s.postgres {
		return s.Read(ctx, now, do)
	}
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return s.explain(err)
	}
	defer conn.Close()
	defer adjust(ctx, conn, "cache_size(-256)", usualCache)()
	tx, err := conn.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return s.explain(err)
	}
	return s.explain(s.run(ctx, tx, now, false, do))
}

// Write runs do as the only writer. When it returns nil, the change is on disk.
func (s *Store) Write(ctx context.Context, now time.Time, do func(*Tx) error) error {
	if s.postgres {
		return s.writePostgres(ctx, now, do)
	}
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return s.explain(err)
	}
	defer conn.Close()
	tx, err := s.awaitTurn(ctx, conn)
	if err != nil {
		return s.explain(err)
	}
	return s.explain(s.run(ctx, tx, now, true, do))
}

func (s *Store) run(ctx context.Context, tx *sql.Tx, now time.Time, writing bool, do func(*Tx) error) error {
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	// Cancelling ctx already ends the transaction. Passing it to each
	// statement as well would cost a goroutine for every one.
	t := &Tx{Now: now, ctx: context.WithoutCancel(ctx), tx: tx, store: s, mind: s.mind, statements: map[string]*sql.Stmt{}, writing: writing}
	if s.postgres { // whose statements can wait, for a lock or the network
		t.ctx = ctx
	}
	err := t.within(do)
	if err == nil {
		err = tx.Commit()
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if err == nil {
		for _, then := range t.committed {
			then()
		}
	}
	return err
}

func (t *Tx) within(do func(*Tx) error) error {
	c := &t.counters
	query := "SELECT seq, last_item, items, watch, rewrites FROM minds WHERE id = $1"
	if t.writing && t.store.postgres {
		query += " FOR UPDATE"
	}
	err := t.scan(query, nil, &c.Seq, &c.LastItem, &c.Items, &c.Watch, &c.Rewrites)
	if err != nil {
		return err
	}
	before := *c
	if err := do(t); err != nil {
		return err
	}
	if err := t.clearBacklog(); err != nil || *c == before {
		return err
	}
	if err := t.writeTallies(); err != nil {
		return err
	}
	return t.exec("UPDATE minds SET seq = $2, last_item = $3, items = $4, watch = $5, rewrites = $6 WHERE id = $1",
		c.Seq, c.LastItem, c.Items, c.Watch, c.Rewrites)
}

// Counters returns the totals as this transaction sees them.
func (t *Tx) Counters() Counters { return t.counters }

// Mark returns the next moment in the Mind's history. Every change takes one or moves
// another counter, so that readers can tell from the counters that there was one.
func (t *Tx) Mark() mind.Mark {
	t.counters.Seq++
	return mind.Mark{Seq: t.counters.Seq, At: t.Now}
}

// WatchChanged tells running ingests that their standing queries are out of date.
func (t *Tx) WatchChanged() { t.counters.Watch++ }

// A statement is a query that is ready to run.
type statement interface {
	ExecContext(context.Context, ...any) (sql.Result, error)
	QueryContext(context.Context, ...any) (*sql.Rows, error)
	QueryRowContext(context.Context, ...any) *sql.Row
}

// In every query, $1 is the Mind, so that none can forget it. args start at $2.
func (t *Tx) bind(query string, args []any) (statement, []any, error) {
	if len(t.backlog.items) > 0 && strings.Contains(query, "item_terms") {
		if err := t.clearBacklog(); err != nil {
			return nil, nil, err
		}
	}
	args = append([]any{t.mind}, args...)
	if t.store.postgres {
		return cachedStatement{t.tx, postgresQuery(query)}, args, nil
	}
	prepared, ok := t.statements[query]
	if !ok {
		var err error
		if prepared, err = t.tx.PrepareContext(t.ctx, sqliteQuery(query)); err != nil { //nolint:sqlclosecheck // closed with the transaction
			return nil, nil, err
		}
		t.statements[query] = prepared
	}
	return prepared, args, nil
}

func (t *Tx) exec(query string, args ...any) error {
	statement, args, err := t.bind(query, args)
	if err == nil {
		_, err = statement.ExecContext(t.ctx, args...)
	}
	return err
}

// changes is exec, and reports whether any row changed. With RETURNING, SQLite
// would copy every page that the statement touches to a journal.
func (t *Tx) changes(query string, args ...any) (bool, error) {
	statement, args, err := t.bind(query, args)
	if err != nil {
		return false, err
	}
	result, err := statement.ExecContext(t.ctx, args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// scan reads one row into targets, and leaves them alone if there is none.
func (t *Tx) scan(query string, args []any, targets ...any) error {
	statement, args, err := t.bind(query, args)
	if err == nil {
		err = statement.QueryRowContext(t.ctx, args...).Scan(targets...)
	}
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

func one[T any](t *Tx, query string, args ...any) (value T, err error) {
	err = t.scan(query, args, &value)
	return value, err
}

// list reads every row of a query with read.
func list[T any](t *Tx, read func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	statement, args, err := t.bind(query, args)
	if err != nil {
		return nil, err
	}
	rows, err := statement.QueryContext(t.ctx, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		value, err := read(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, rows.Err()
}

func column[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

func first[T any](all []T, err error) (*T, error) {
	if len(all) == 0 {
		return nil, err
	}
	return &all[0], err
}

func decode(data []byte, target any) error {
	if json.Unmarshal(data, target) != nil {
		return errUnreadable
	}
	return nil
}

func (t *Tx) timeAt(micros int64) time.Time { return time.UnixMicro(micros).In(t.Now.Location()) }

// An optionalColumn holds a value as JSON, or empty text for nil.
type optionalColumn[T any] struct{ value **T }

func optional[T any](value **T) optionalColumn[T] { return optionalColumn[T]{value} }

func (c optionalColumn[T]) Value() (driver.Value, error) {
	if *c.value == nil {
		return "", nil
	}
	encoded, err := json.Marshal(*c.value)
	return string(encoded), err
}

func (c optionalColumn[T]) Scan(stored any) error {
	var text sql.NullString
	if err := text.Scan(stored); err != nil || text.String == "" {
		return err
	}
	return decode([]byte(text.String), c.value)
}
