// Package keyword is the search that the benchmarks compare with: SQLite's FTS5
// with Porter stems, every word of the query joined by OR, and the order of bm25().
package keyword

import (
	"context"
	"database/sql"
	"iter"
	"slices"
	"strings"
	"unicode"

	_ "modernc.org/sqlite" // the driver
)

// An Index holds texts under their positions, counted from 0.
type Index struct{ *sql.DB }

// Open opens the index at path, and fills it with texts if it is empty.
func Open(ctx context.Context, path string, texts iter.Seq[string]) (Index, error) {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return Index{}, err
	}
	db.SetMaxOpenConns(1) // an index in memory belongs to its connection
	if err = fill(ctx, db, texts); err != nil {
		_ = db.Close() // the first error is the one to report
	}
	return Index{db}, err
}

func fill(ctx context.Context, db *sql.DB, texts iter.Seq[string]) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if _, err := tx.ExecContext(ctx, "CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5(text, tokenize='porter unicode61')"); err != nil {
		return err
	}
	var filled bool
	if err := tx.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM texts)").Scan(&filled); err != nil || filled {
		return err
	}
	position := 0
	for text := range texts {
		if _, err := tx.ExecContext(ctx, "INSERT INTO texts (rowid, text) VALUES (?, ?)", position, text); err != nil {
			return err
		}
		position++
	}
	return tx.Commit()
}

// Search returns the positions of the best texts, best first.
func (x Index) Search(ctx context.Context, query string, limit int) (positions []int, err error) {
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slices.Sort(words)
	match := `"` + strings.Join(slices.Compact(words), `" OR "`) + `"`
	rows, err := x.QueryContext(ctx, "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY bm25(texts), rowid LIMIT ?", match, limit)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var position int
		if err := rows.Scan(&position); err != nil {
			return nil, err
		}
		positions = append(positions, position)
	}
	return positions, rows.Err()
}
