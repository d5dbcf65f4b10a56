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

// A Desk is a numbered lock that a process holds while it runs jobs: a file beside
// SQLite, or an advisory lock in PostgreSQL. It is freed when the process ends, however
// it ends, so a running job at a free desk has been abandoned, and no clock has to guess that.
type Desk struct {
	*Lock  // nil on SQLite
	number int
	file   *flock.Flock
}

func (s *Store) deskFolder() string { return s.path + ".workers" }

func (s *Store) deskFile(number int) (*flock.Flock, error) {
	path := filepath.Join(s.deskFolder(), strconv.Itoa(number))
	if s.mind != defaultMind {
		path += "-" + strconv.FormatInt(s.mind, 10)
	}
	if err := private.Folder(s.deskFolder()); err != nil {
		return nil, err
	}
	_, err := private.Inspect(path)
	return flock.New(path, flock.SetPermissions(private.FileMode)), err
}

// TakeDesk takes a free desk. Jobs that are running there were left by its last holder.
func (s *Store) TakeDesk(ctx context.Context) (*Desk, error) {
	if s.postgres {
		return s.takeAnyDesk(ctx, 1)
	}
	for number := 1; ; number++ {
		file, err := s.deskFile(number)
		if err != nil {
			return nil, err
		}
		if taken, err := file.TryLock(); taken || err != nil {
			return &Desk{number: number, file: file}, s.explain(err)
		}
	}
}

// TakeWorkersDesk takes a desk that serves for every Mind in PostgreSQL.
func (s *Store) TakeWorkersDesk(ctx context.Context) (*Desk, error) { return s.takeAnyDesk(ctx, -1) }

// AtWorker reports whether a job is being run from the queue, and not by a command.
func (j Job) AtWorker() bool { return j.State == JobRunning && j.Desk < 0 }

// takeAnyDesk draws its number, so that it is not that of a desk with abandoned jobs in some Mind.
func (s *Store) takeAnyDesk(ctx context.Context, sign int) (*Desk, error) {
	for {
		number := sign * (1 + rand.IntN(math.MaxInt32)) //nolint:gosec // it is no secret
		switch lock, err := s.lock(ctx, deskKey(number), false); {
		case err == nil:
			return &Desk{Lock: lock, number: number}, nil
		case !errors.Is(err, ErrLocked):
			return nil, err
		}
	}
}

func deskKey(number int) int64 { return lockKey("desk", int64(number)) }

// Has reports whether a job was claimed at this desk.
func (d *Desk) Has(j Job) bool { return j.Desk == d.number }

// Leave frees the desk.
func (d *Desk) Leave() {
	if d.Release(); d.file != nil {
		_ = d.file.Close() // closing frees it, whatever else goes wrong
	}
}

// Abandoned reports whether the process that was running a job has ended. It asks
// for a shared lock, so that two who ask do not take each other for workers.
func (t *Tx) Abandoned(j Job) (free bool, err error) {
	if t.store.postgres {
		err = t.tx.QueryRowContext(t.ctx, "SELECT pg_try_advisory_xact_lock_shared($1)", deskKey(j.Desk)).Scan(&free)
		return free, err
	}
	file, err := t.store.deskFile(j.Desk)
	if err != nil {
		return false, err
	}
	defer file.Close()
	return file.TryRLock()
}
