package store

import (
	"regexp"
	"slices"
	"strings"
	"sync"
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
