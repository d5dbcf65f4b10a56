package private

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mindful-harness/mindful-harness/internal/fault"
)

// Write puts what fill writes at path, whole or not at all, in place of any plain file there.
func Write(path string, fill func(io.Writer) error) error {
	if _, err := Inspect(path); err != nil {
		return err
	}
	return draft(path, func(file *os.File) error { return fill(file) }, os.Rename)
}

// Create is Write for a path that must be new. fill gets the name of an empty file.
func Create(path string, fill func(draft string) error) error {
	if err := Vacant(path); err != nil {
		return err
	}
	return draft(path, func(file *os.File) error { return fill(file.Name()) }, func(from, to string) error {
		if os.Link(from, to) == nil { // unlike a rename, it fails if a file has appeared since
			return nil
		}
		if err := Vacant(to); err != nil {
			return err
		}
		return os.Rename(from, to) // some disks have no links
	})
}

// Vacant refuses a path that has anything at it.
func Vacant(path string) error {
	info, err := Inspect(path)
	if info != nil {
		return fault.Failed(path+" already exists, and has been left as it is", "name a new file, or remove that one")
	}
	return err
}

func draft(path string, fill func(*os.File) error, publish func(from, to string) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".mindful-harness-*") // with FileMode
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return unusable(path, e.Err)
	} else if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if err = fill(file); err == nil {
		err = errors.Join(file.Sync(), file.Close())
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == file.Name() {
		return unusable(path, e.Err)
	} else if err != nil {
		return err
	}
	return Explain(publish(file.Name(), path))
}
