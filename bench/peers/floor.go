package main

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"

	_ "modernc.org/sqlite" // the product's driver
)

// The floor is an FTS5 table with default options. It is given each message
// already parsed, and has the product's durability, cache and largest batch.
const (
	floorFlag    = "floor"
	floorPragmas = "?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=cache_size(-4000)"
	floorBatch   = 2048
)

func fields(m corpus.Message) []byte {
	return []byte(m.Author + "\n" + m.Subject + "\n" + m.Text + "\x00")
}

func (b *bench) floor(ctx context.Context, items int) (measure.Cost, error) {
	path := b.Path("%d.fields", items)
	_, written := corpus.WriteFile(path, fields, seed, corpus.Size{Messages: items})
	self, err := os.Executable()
	if err := errors.Join(err, written, rig.Remove(path+".db")); err != nil {
		return measure.Cost{}, err
	}
	_, cost, err := measure.Run(exec.CommandContext(ctx, self, "-"+floorFlag, path))
	return cost, err
}

func insertAll(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	db, err := sql.Open("sqlite", path+".db"+floorPragmas)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, "CREATE VIRTUAL TABLE mail USING fts5(author, subject, body)")
	for in, more := bufio.NewReaderSize(file, 1<<16), true; more && err == nil; {
		more, err = insertBatch(ctx, db, in)
	}
	return errors.Join(err, db.Close())
}

func insertBatch(ctx context.Context, db *sql.DB, in *bufio.Reader) (more bool, err error) {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return false, err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	insert, err := tx.PrepareContext(ctx, "INSERT INTO mail VALUES (?, ?, ?)")
	if err != nil {
		return false, err
	}
	defer insert.Close()
	for range floorBatch {
		record, err := in.ReadString(0)
		if errors.Is(err, io.EOF) {
			return false, tx.Commit()
		}
		if err != nil {
			return false, err
		}
		field := strings.SplitN(record[:len(record)-1], "\n", 3)
		if _, err := insert.ExecContext(ctx, field[0], field[1], field[2]); err != nil {
			return false, err
		}
	}
	return true, tx.Commit()
}
