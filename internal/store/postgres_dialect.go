package store

import (
	"context"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/stdlib"
)

// Queries and migrations are written once. This file has what PostgreSQL needs changed in them.

// A btree refuses a key of over about 2,700 bytes. So the columns below have
// the type keytext, and their indexes hold short(column): the text itself, or
// for a long one its start and a digest. Comparing two keytexts compares
// those, so plain queries use the indexes. Only an ORDER BY or MIN that needs
// an index has to say short(column), which on SQLite is just the column.
var keyColumns = []string{"name", "key", "identity", "digest", "source", "thread", "story", "label", "signature", "kind", "id", "state", "run"}

const keyType = `
CREATE DOMAIN keytext AS TEXT COLLATE "C";
-- +goose StatementBegin
CREATE FUNCTION short(TEXT) RETURNS TEXT LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT CASE WHEN octet_length($1) <= 400 THEN $1
	ELSE left($1, 100) || chr(1) || encode(sha256(decode(replace($1, chr(92), chr(92) || chr(92)), 'escape')), 'hex') END $$;
-- +goose StatementEnd
`

const keyOperator = `
CREATE FUNCTION keys_NAME(keytext, keytext) RETURNS BOOLEAN LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN short($1) SIGN short($2);
CREATE OPERATOR SIGN (LEFTARG = keytext, RIGHTARG = keytext, FUNCTION = keys_NAME);
`

// The pending list is short since every Mind's search reads all of it.
const termsTable = `CREATE TABLE item_terms (rowid BIGINT PRIMARY KEY, terms TEXT[] COLLATE "C" NOT NULL);
CREATE INDEX item_terms_by_term ON item_terms USING gin (terms) WITH (gin_pending_list_limit = 512);`

var patterns = sync.OnceValue(func() (p struct{ table, text, primary, index, terms, conflict, mind *regexp.Regexp }) {
	p.table = regexp.MustCompile(`(?s)CREATE TABLE (\w+) \(.*?\n\);`)
	p.text = regexp.MustCompile(`(?m)^\s+(\w+)\s+TEXT\b`)
	p.primary = regexp.MustCompile(`,([^,\n]*\n)\s+PRIMARY KEY (\(.*\))\n\);`)
	p.index = regexp.MustCompile(`INDEX \w+ ON (\w+) (\([^)]*\))`)
	p.terms = regexp.MustCompile(`(?s)CREATE VIRTUAL TABLE item_terms .*?;`)
	p.conflict = regexp.MustCompile(`(?s)^INSERT INTO (\w+)\s.*ON CONFLICT (\([^)]*\))`)
	p.mind = regexp.MustCompile(`\$1\b`)
	return p
})

// isKey reports whether a column that is indexed has the type keytext.
func isKey(table, column string) bool {
	if table == "minds" || table == "tokens" { // we choose what goes in these
		return false
	}
	return slices.Contains(keyColumns, column) && (column != "id" || table == "records")
}

// shorten turns a list such as (mind_id, key) into (mind_id, short(key)).
func shorten(table, list string) string {
	columns := strings.Split(strings.Trim(list, "()"), ", ")
	for i, column := range columns {
		if isKey(table, column) {
			columns[i] = "short(" + column + ")"
		}
	}
	return "(" + strings.Join(columns, ", ") + ")"
}

func postgresMigration(text string) string {
	p := patterns()
	text = p.index.ReplaceAllStringFunc(text, func(index string) string {
		m := p.index.FindStringSubmatch(index)
		return strings.Replace(index, m[2], shorten(m[1], m[2]), 1)
	})
	text = p.table.ReplaceAllStringFunc(text, func(table string) string {
		name := p.table.FindStringSubmatch(table)[1]
		table = p.text.ReplaceAllStringFunc(table, func(column string) string {
			if isKey(name, strings.Fields(column)[0]) {
				return strings.TrimSuffix(column, "TEXT") + "keytext"
			}
			return column + ` COLLATE "C"`
		})
		m := p.primary.FindStringSubmatch(table)
		if m == nil || shorten(name, m[2]) == m[2] {
			return table
		}
		// A primary key cannot hold an expression.
		return strings.Replace(table, m[0], m[1]+");\nCREATE UNIQUE INDEX "+name+"_pkey ON "+name+" "+shorten(name, m[2])+";", 1)
	})
	text = strings.NewReplacer(" INTEGER ", " BIGINT ", " BLOB ", " BYTEA ").Replace(text)
	if !p.terms.MatchString(text) {
		return text
	}
	start := "-- +goose Up" + keyType
	for name, sign := range map[string]string{"equal": "=", "after": ">", "up_to": "<="} {
		start += strings.NewReplacer("NAME", name, "SIGN", sign).Replace(keyOperator)
	}
	return strings.Replace(p.terms.ReplaceAllLiteralString(text, termsTable), "-- +goose Up", start, 1) + firstStatistics
}

var postgresQueries sync.Map

func postgresQuery(query string) string {
	if known, ok := postgresQueries.Load(query); ok {
		return known.(string)
	}
	p, text := patterns(), query
	if m := p.conflict.FindStringSubmatch(text); m != nil {
		text = strings.Replace(text, "ON CONFLICT "+m[2], "ON CONFLICT "+shorten(m[1], m[2]), 1)
	}
	// Left to itself, PostgreSQL takes a number in a sum to have 32 bits.
	text = strings.ReplaceAll(p.mind.ReplaceAllLiteralString(text, "$1::bigint"), " + 0", " + 0::bigint")
	postgresQueries.Store(query, text)
	return text
}

func sqliteQuery(query string) string { return strings.ReplaceAll(query, "short(", "(") }

// in tests for membership of a subquery that depends on the outer row, in the form that the database looks up by index.
func (t *Tx) in(subquery string) string {
	if t.store.postgres {
		return " = ANY (ARRAY(" + subquery + "))"
	}
	return " IN (" + subquery + ")"
}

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
