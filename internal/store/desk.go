package store

import (
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"

	"github.com/mindful-harness/mindful-harness/internal/private"
)

// A Desk is a numbered lock file that a worker holds while it runs jobs. The
// system frees it when the process ends, however it ends, so a running job at a
// free desk has been abandoned, and no clock has to guess that.
type Desk struct {
	number int
	lock   *flock.Flock
}

func (s *Store) deskFolder() string { return s.path + ".workers" }

func (s *Store) deskLock(number int) (*flock.Flock, error) {
	path := filepath.Join(s.deskFolder(), strconv.Itoa(number))
	if err := private.Folder(s.deskFolder()); err != nil {
		return nil, err
	}
	_, err := private.Inspect(path)
	return flock.New(path, flock.SetPermissions(private.FileMode)), err
}

// TakeDesk takes the first free desk. Jobs that are running there were left by its last holder.
func (s *Store) TakeDesk() (*Desk, error) {
	for number := 1; ; number++ {
		lock, err := s.deskLock(number)
		if err != nil {
			return nil, err
		}
		if taken, err := lock.TryLock(); taken || err != nil {
			return &Desk{number, lock}, s.explain(err)
		}
	}
}

// Has reports whether a job was claimed at this desk.
func (d *Desk) Has(j Job) bool { return j.Desk == d.number }

// Leave frees the desk.
func (d *Desk) Leave() { _ = d.lock.Close() } // closing frees it, whatever else goes wrong

// Abandoned reports whether the process that was running a job has ended.
func (s *Store) Abandoned(j Job) (bool, error) {
	lock, err := s.deskLock(j.Desk)
	if err != nil {
		return false, err
	}
	defer lock.Close()
	free, err := lock.TryRLock() // shared, so that two who ask do not take each other for workers
	return free, s.explain(err)
}
