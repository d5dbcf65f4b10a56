package store

import (
	"context"
	"time"

	"github.com/gofrs/flock"

	"github.com/mindful-harness/mindful-harness/internal/private"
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

// Contended reports whether another writer is waiting.
func (s *Store) Contended() bool {
	lock := s.lockFile()
	defer lock.Close()
	free, err := lock.TryLock()
	return err == nil && !free
}

// GiveWay returns when the writers that are waiting have had their turn, or
// after a moment if more keep coming.
func (s *Store) GiveWay(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	lock := s.lockFile()
	defer lock.Close()
	_, _ = lock.TryLockContext(ctx, time.Millisecond) // only the wait matters
}
