package store

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"

	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// A Lease is a numbered lock that a process holds while it runs jobs: a file beside
// SQLite, or an advisory lock in PostgreSQL. It is freed when the process ends, however
// it ends, so a running job under a free lease has been abandoned, and no clock has to guess that.
type Lease struct {
	*Lock  // nil on SQLite
	number int
	file   *flock.Flock
}

func (s *Store) leaseFolder() string { return s.path + ".workers" }

func (s *Store) leaseFile(number int) (*flock.Flock, error) {
	path := filepath.Join(s.leaseFolder(), strconv.Itoa(number))
	if s.mind != defaultMind {
		path += "-" + strconv.FormatInt(s.mind, 10)
	}
	if err := private.Folder(s.leaseFolder()); err != nil {
		return nil, err
	}
	_, err := private.Inspect(path)
	return flock.New(path, flock.SetPermissions(private.FileMode)), err
}

// TakeLease takes a free lease. Jobs that are running under it were left by its last holder.
// A background worker's has a negative number, and on PostgreSQL serves for every Mind.
func (s *Store) TakeLease(ctx context.Context, background bool) (*Lease, error) {
	sign := 1
	if background {
		sign = -1
	}
	if s.postgres {
		return s.takeAnyLease(ctx, sign)
	}
	for number := sign; ; number += sign {
		file, err := s.leaseFile(number)
		if err != nil {
			return nil, err
		}
		if taken, err := file.TryLock(); taken || err != nil {
			return &Lease{number: number, file: file}, s.explain(err)
		}
	}
}

// AtWorker reports whether a job is being run from the queue, and not by a command.
func (j Job) AtWorker() bool { return j.State == JobRunning && j.Lease < 0 }

// takeAnyLease draws its number, so that it is not that of a lease with abandoned jobs in some Mind.
func (s *Store) takeAnyLease(ctx context.Context, sign int) (*Lease, error) {
	for {
		number := sign * (1 + rand.IntN(math.MaxInt32)) //nolint:gosec // it is no secret
		switch lock, err := s.lock(ctx, leaseKey(number), false); {
		case err == nil:
			return &Lease{Lock: lock, number: number}, nil
		case !errors.Is(err, ErrLocked):
			return nil, err
		}
	}
}

func leaseKey(number int) int64 { return lockKey("desk", int64(number)) }

// Has reports whether a job was claimed under this lease.
func (d *Lease) Has(j Job) bool { return j.Lease == d.number }

// End frees the lease.
func (d *Lease) End() {
	if d.Release(); d.file != nil {
		_ = d.file.Close() // closing frees it, whatever else goes wrong
	}
}

// Abandoned reports whether the process that was running a job has ended. It asks
// for a shared lock, so that two who ask do not take each other for workers.
func (t *Tx) Abandoned(j Job) (free bool, err error) {
	if t.store.postgres {
		err = t.tx.QueryRowContext(t.ctx, "SELECT pg_try_advisory_xact_lock_shared($1)", leaseKey(j.Lease)).Scan(&free)
		return free, err
	}
	file, err := t.store.leaseFile(j.Lease)
	if err != nil {
		return false, err
	}
	defer file.Close()
	return file.TryRLock()
}
