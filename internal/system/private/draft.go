package private

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// A draft has a folder beside its target. That is in plain sight, since a kill
// leaves it behind, and holds a lock that tells whether its writer is alive.
const (
	draftFolder = "mindful-harness-unfinished-"
	draftName   = ".draft" // hidden, so that a watched folder passes over it
	lockName    = ".lock"
)

func draft(path string, fill func(*os.File) error, publish func(from, to string) error) error {
	sweep(filepath.Dir(path))
	folder, err := os.MkdirTemp(filepath.Dir(path), draftFolder) // with FolderMode
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return unusable(path, e.Err)
	} else if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	lock := flock.New(filepath.Join(folder, lockName), flock.SetPermissions(FileMode))
	_, _ = lock.TryLock() // on a disk without locks, a sweep cannot take it either
	defer lock.Close()
	name := filepath.Join(folder, draftName)
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, FileMode)
	if err == nil {
		defer file.Close()
		if err = fill(file); err == nil {
			err = errors.Join(file.Sync(), file.Close())
		}
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok && (e.Path == name || e.Path == path) {
		return unusable(path, e.Err)
	} else if err != nil {
		return err
	}
	return Explain(publish(name, path))
}

// sweep removes the drafts in dir whose writers are gone. It does what it can.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if folder := filepath.Join(dir, entry.Name()); entry.IsDir() && strings.HasPrefix(entry.Name(), draftFolder) && abandoned(folder) {
			_ = os.RemoveAll(folder)
		}
	}
}

func abandoned(folder string) bool {
	for _, name := range []string{draftName, lockName} { // a writer locks before it makes its draft
		if info, _ := Inspect(filepath.Join(folder, name)); info == nil {
			return false
		}
	}
	lock := flock.New(filepath.Join(folder, lockName), flock.SetFlag(os.O_RDWR))
	defer lock.Close()
	free, _ := lock.TryLock()
	return free
}
