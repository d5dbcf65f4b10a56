package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"testing/fstest"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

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
