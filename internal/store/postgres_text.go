package store

import (
	"context"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/stdlib"
)

// PostgreSQL refuses NUL and invalid UTF-8, which SQLite stores. This layer of
// the driver writes such a byte as escapeByte and two hex digits, and reads it back.
const escapeByte = 1

func escape(s string) string {
	if strings.IndexByte(s, 0) < 0 && strings.IndexByte(s, escapeByte) < 0 && utf8.ValidString(s) {
		return s
	}
	var out []byte
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r <= escapeByte || (r == utf8.RuneError && size == 1) {
			out = hex.AppendEncode(append(out, escapeByte), []byte{s[0]})
		} else {
			out = append(out, s[:size]...)
		}
		s = s[size:]
	}
	return string(out)
}

func unescape(s string) (string, error) {
	if strings.IndexByte(s, escapeByte) < 0 {
		return s, nil
	}
	var out []byte
	for {
		before, after, found := strings.Cut(s, string(rune(escapeByte)))
		if out = append(out, before...); !found {
			return string(out), nil
		}
		value, err := hex.DecodeString(after[:min(2, len(after))])
		if err != nil || len(value) == 0 {
			return "", errUnreadable
		}
		out, s = append(out, value...), after[2:]
	}
}

type textConnector struct{ driver.Connector }

func (c textConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return textConn{conn.(*stdlib.Conn)}, nil
}

type textConn struct{ *stdlib.Conn }

// CheckNamedValue escapes an argument.
func (textConn) CheckNamedValue(arg *driver.NamedValue) error {
	if texts, ok := arg.Value.([]string); ok {
		escaped := make([]string, len(texts))
		for i, text := range texts {
			escaped[i] = escape(text)
		}
		arg.Value = escaped
	} else if plain, err := driver.DefaultParameterConverter.ConvertValue(arg.Value); err == nil {
		if text, ok := plain.(string); ok {
			arg.Value = escape(text)
		}
	}
	return nil
}

// BeginTx has another connection tried if this one has died, as in a restart.
func (c textConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	tx, err := c.Conn.BeginTx(ctx, options)
	if err != nil && c.died(ctx) {
		return nil, driver.ErrBadConn
	}
	return textTx{tx, c}, err
}

// ExecContext says if the connection has died.
func (c textConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	result, err := c.Conn.ExecContext(ctx, query, args)
	return result, c.mark(err)
}

// QueryContext tries another connection only for a query that changes nothing.
func (c textConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	rows, err := c.Conn.QueryContext(ctx, query, args)
	if err != nil {
		if c.died(ctx) && strings.HasPrefix(query, "SELECT ") {
			return nil, driver.ErrBadConn
		}
		return nil, c.mark(err)
	}
	return textRows{rows, c}, nil
}

func (c textConn) died(ctx context.Context) bool { return ctx.Err() == nil && c.Conn.Conn().IsClosed() }

// errLost marks whatever the network said when a connection died.
var errLost = errors.New("the connection was lost")

func (c textConn) mark(err error) error {
	if err != nil && c.Conn.Conn().IsClosed() {
		return errors.Join(errLost, err)
	}
	return err
}

type textTx struct {
	driver.Tx
	conn textConn
}

func (t textTx) Commit() error { return t.conn.mark(t.Tx.Commit()) }

type textRows struct {
	driver.Rows
	conn textConn
}

// Next unescapes a row.
func (r textRows) Next(row []driver.Value) error {
	err := r.Rows.Next(row)
	if err != nil {
		return r.conn.mark(err)
	}
	for i, value := range row {
		if text, ok := value.(string); ok && err == nil {
			row[i], err = unescape(text)
		}
	}
	return err
}
