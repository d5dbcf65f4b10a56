package store

import (
	"context"
	"errors"
	"hash/fnv"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrLocked says that another process holds a lock.
var ErrLocked = errors.New("another process is doing this")

// A Lock is a PostgreSQL advisory lock on a connection of its own. The server
// frees it when that ends, however it ends.
type Lock struct {
	held    context.Context
	end     context.CancelFunc
	watched chan struct{}
}

// lockKey shares the space of advisory locks among their uses.
func lockKey(use string, number int64) int64 {
	sum := fnv.New64a()
	sum.Write(strconv.AppendInt([]byte("mindful-harness "+use+" "), number, 10))
	return int64(sum.Sum64() >> 1)
}

// lock takes a lock, waiting for it or else failing with ErrLocked.
func (s *Store) lock(ctx context.Context, key int64, wait bool) (*Lock, error) {
	conn, err := pgx.ConnectConfig(ctx, s.config) // outside the pool, so that locks never starve the work that they guard
	if err != nil {
		return nil, s.explain(err)
	}
	// Without keepalives, the lock of a machine that has vanished would last for hours.
	_, err = conn.Exec(ctx, `SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;
		SET idle_session_timeout = 0; SET lock_timeout = 0`)
	taken := wait
	if err == nil && wait {
		_, err = conn.Exec(ctx, "SELECT pg_advisory_lock($1)", key)
	} else if err == nil {
		err = conn.QueryRow(ctx, "SELECT pg_try_advisory_lock($1)", key).Scan(&taken)
	}
	if err != nil || !taken {
		_ = conn.Close(ctx) // nothing is held
		if err == nil {
			return nil, ErrLocked
		}
		return nil, s.explain(err)
	}
	l := &Lock{watched: make(chan struct{})}
	l.held, l.end = context.WithCancel(context.WithoutCancel(ctx))
	go l.watch(conn)
	return l, nil
}

func (l *Lock) watch(conn *pgx.Conn) {
	defer close(l.watched)
	_ = conn.PgConn().WaitForNotification(l.held) // none comes, so this ends with the lock or the connection
	l.end()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(l.held), 5*time.Second)
	defer cancel()
	_, _ = conn.Exec(ctx, "SELECT pg_advisory_unlock_all()") // closing frees it too, but a moment later
	_ = conn.Close(ctx)
}

// While returns a context that also ends if the lock is lost, as when the server restarts.
func (l *Lock) While(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if l == nil {
		return ctx, cancel
	}
	stop := context.AfterFunc(l.held, cancel)
	return ctx, func() { stop(); cancel() }
}

// Lost reports whether the lock is no longer held.
func (l *Lock) Lost() bool { return l != nil && l.held.Err() != nil }

// Release frees the lock. It may be called again.
func (l *Lock) Release() {
	if l != nil {
		l.end()
		<-l.watched
	}
}

// LockSource keeps other processes from reading a source. On SQLite it returns nil, which holds nothing.
func (s *Store) LockSource(ctx context.Context, id string, wait bool) (*Lock, error) {
	if !s.postgres {
		return nil, nil
	}
	return s.lock(ctx, lockKey("source "+id, s.mind), wait)
}
