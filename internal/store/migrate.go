package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Migrations are numbered from 1 without gaps, and a released one never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

const versionTable = "mind_schema"

// SchemaVersion returns the version of the stores that this build writes.
func SchemaVersion() int {
	files, _ := migrations.ReadDir("migrations") // embedded, so it is there
	return len(files)
}

// version returns the store's format, and refuses one that this build cannot use.
func (s *Store) version(ctx context.Context, db *sql.DB) (version int, err error) {
	err = db.QueryRowContext(ctx, "SELECT COALESCE(MAX(version_id), 0) FROM "+versionTable).Scan(&version)
	switch {
	case s.postgres && (sqlState(err) == undefinedTable || (err == nil && version < 1)):
		return 0, nil
	case isMissingTable(err) || (err == nil && version < 1):
		return 0, fault.Failed(s.path+" is not a Mind, and has been left as it is", "name another file with --state")
	case version > SchemaVersion():
		return 0, fault.Failed(
			fmt.Sprintf("%s was written by a newer mindful-harness (format %d; this one reads up to %d)", s.path, version, SchemaVersion()),
			"upgrade mindful-harness")
	}
	return version, err
}

func migrate(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	return applyMigrations(ctx, goose.DialectSQLite3, db, files)
}

func applyMigrations(ctx context.Context, dialect goose.Dialect, db *sql.DB, files fs.FS) error {
	provider, err := goose.NewProvider(dialect, db, files,
		goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}
