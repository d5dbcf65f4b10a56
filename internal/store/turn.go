package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/gofrs/flock"
	codes "modernc.org/sqlite/lib"

	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// SQLite has no queue for writers, so a long ingest would starve the others.
// A writer therefore holds the lock file, shared, while it waits for its turn,
// and an ingest that sees this commits early and stands back. Creating and
// migrating hold the same file alone.
const lockSuffix = ".lock"

func (s *Store) lockFile() *flock.Flock {
	return flock.New(s.path+lockSuffix, flock.SetPermissions(private.FileMode))
}

func (s *Store) alone(do func() error) error {
	lock := s.lockFile()
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return do()
}

// announce tells an ingest that a writer is waiting, until that is called off.
func (s *Store) announce() (callOff func(), err error) {
	lock := s.lockFile()
	return func() { _ = lock.Close() }, lock.RLock() // it is only a signal
}

// mostNotice is how long an ingest stands back for a writer that is not ready yet.
const mostNotice = 100 * time.Millisecond

// GiveNotice says that a write is being prepared, until done is called. An
// ingest then commits in the meantime, and leaves the cores to the writer.
func (s *Store) GiveNotice() (done func()) {
	if s.postgres {
		return func() {}
	}
	callOff, _ := s.announce() // the write itself meets any error
	lapse := time.AfterFunc(mostNotice, callOff)
	return func() {
		lapse.Stop()
		callOff()
	}
}

// awaitTurn begins a write soon after the last one ends. Left to itself,
// SQLite would sleep about half as long again as it has already waited.
func (s *Store) awaitTurn(ctx context.Context, conn *sql.Conn) (*sql.Tx, error) {
	callOff, err := s.announce()
	if err != nil {
		return nil, err
	}
	defer callOff()
	defer adjust(ctx, conn, "busy_timeout(0)", usualTimeout)()
	for start := time.Now(); ; {
		tx, err := conn.BeginTx(ctx, nil)
		waited := time.Since(start)
		if primaryCode(err) != codes.SQLITE_BUSY || waited > lockPatience {
			return tx, err
		}
		time.Sleep(min(time.Millisecond+waited/32, 50*time.Millisecond))
	}
}

// Contended reports whether another writer is waiting.
func (s *Store) Contended() bool {
	if s.postgres {
		return s.contendedPostgres()
	}
	lock := s.lockFile()
	defer lock.Close()
	free, err := lock.TryLock()
	return err == nil && !free
}

// GiveWay returns when the writers that are waiting have had their turn, or
// after a moment if more keep coming. It waits for a lull, since writes come in
// bursts, and a batch that is cut short at once costs far more for each item.
func (s *Store) GiveWay(ctx context.Context) {
	const lull, most = 5 * time.Millisecond, 500 * time.Millisecond
	if s.postgres { // which queues its writers
		return
	}
	var lastSeen time.Time
	for start := time.Now(); ctx.Err() == nil && time.Since(start) < most; time.Sleep(time.Millisecond) {
		if s.Contended() {
			lastSeen = time.Now()
		} else if time.Since(lastSeen) > lull {
			return
		}
	}
}
