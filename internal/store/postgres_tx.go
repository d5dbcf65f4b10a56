package store

import (
	"context"
	"database/sql"
	"sync"
	"sync/atomic"
	"time"
)

// A cachedStatement is prepared by pgx, once for each connection.
type cachedStatement struct {
	tx    *sql.Tx
	query string
}

func (c cachedStatement) ExecContext(ctx context.Context, args ...any) (sql.Result, error) {
	return c.tx.ExecContext(ctx, c.query, args...)
}

func (c cachedStatement) QueryContext(ctx context.Context, args ...any) (*sql.Rows, error) {
	return c.tx.QueryContext(ctx, c.query, args...)
}

func (c cachedStatement) QueryRowContext(ctx context.Context, args ...any) *sql.Row {
	return c.tx.QueryRowContext(ctx, c.query, args...)
}

// turns queue a process's writers by Mind before they take a connection, so
// that those who wait for one Mind cannot use up the pool.
type turns struct{ byMind sync.Map }

type turn struct {
	taken   chan struct{}
	waiting atomic.Int32
	holder  atomic.Pointer[Tx]
}

func (s *Store) turn() *turn {
	known, ok := s.turns.byMind.Load(s.mind)
	if !ok {
		known, _ = s.turns.byMind.LoadOrStore(s.mind, &turn{taken: make(chan struct{}, 1)})
	}
	return known.(*turn)
}

func (s *Store) writePostgres(ctx context.Context, now time.Time, do func(*Tx) error) error {
	turn := s.turn()
	turn.waiting.Add(1)
	select {
	case turn.taken <- struct{}{}:
		turn.waiting.Add(-1)
	case <-ctx.Done():
		turn.waiting.Add(-1)
		return ctx.Err()
	}
	defer func() { <-turn.taken }()
	// Once the Mind's row is locked, each statement must see what the last writer left.
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return s.explain(err)
	}
	return s.explain(s.run(ctx, tx, now, true, func(t *Tx) error {
		turn.holder.Store(t)
		defer turn.holder.Store(nil)
		return do(t)
	}))
}

// contendedPostgres asks on the writer's own connection, since the pool may have no other.
func (s *Store) contendedPostgres() bool {
	turn := s.turn()
	waited := turn.waiting.Load() > 0
	if t := turn.holder.Load(); t != nil && !waited {
		const query = "SELECT EXISTS (SELECT 1 FROM pg_locks WHERE NOT granted AND transactionid = pg_current_xact_id()::xid)"
		_ = t.tx.QueryRowContext(t.ctx, query).Scan(&waited) // the writer's next statement meets any error
	}
	return waited
}
