package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"
)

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
