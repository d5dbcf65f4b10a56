package store

import (
	"context"
	"database/sql"
	"errors"
)

// DefaultMind is the Mind that every store starts with.
const DefaultMind = "default"

// Name returns which Mind this is.
func (s *Store) Name() string { return s.name }

// Beside returns another Mind in the same database, creating it on first use.
// The two share their connections, so only one is closed.
func (s *Store) Beside(ctx context.Context, name string) (*Store, error) {
	other := *s
	for other.name = name; ; {
		err := s.db.QueryRowContext(ctx, "SELECT id FROM minds WHERE name = $1", name).Scan(&other.mind)
		if !errors.Is(err, sql.ErrNoRows) {
			return &other, s.explain(err)
		}
		// If another process takes the number first, the next turn takes the one after.
		_, err = s.db.ExecContext(ctx, "INSERT INTO minds (id, name) VALUES ((SELECT MAX(id) + 1 FROM minds), $1) ON CONFLICT DO NOTHING", name)
		if err != nil {
			return nil, s.explain(err)
		}
	}
}

// Minds returns the names of all the Minds in the database, oldest first.
func (s *Store) Minds(ctx context.Context) (names []string, err error) {
	rows, err := s.db.QueryContext(ctx, "SELECT name FROM minds ORDER BY id")
	if err != nil {
		return nil, s.explain(err)
	}
	defer rows.Close()
	for rows.Next() {
		name, err := column[string](rows)
		if err != nil {
			return nil, s.explain(err)
		}
		names = append(names, name)
	}
	return names, s.explain(rows.Err())
}
