package private

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Write puts what fill writes at path, whole or not at all, in place of any plain file there.
func Write(path string, fill func(io.Writer) error) error {
	if _, err := Inspect(path); err != nil {
		return err
	}
	return draft(path, func(file *os.File) error { return fill(standIn{file, path}) }, robustio.Rename) // which waits out a reader on Windows
}

// Replace is Write for a path that a person gave, where a slip must not cost them a file. It replaces only
// an empty one, or one that isOurs recognises. kind says what that is, as in "an export".
func Replace(path, kind string, isOurs func(io.Reader) bool, fill func(io.Writer) error) error {
	info, err := Inspect(path)
	if err != nil {
		return err
	}
	if info != nil && info.Size() > 0 {
		file, err := os.Open(path)
		if err != nil {
			return Explain(err)
		}
		ours := isOurs(file)
		_ = file.Close() // it was only read
		if !ours {
			return fault.Failed(path+" is not "+kind+" that mindful-harness wrote, and has been left as it is", "name another file, or remove that one")
		}
	}
	return Write(path, fill)
}

// A standIn is a draft whose errors name the file that was asked for.
type standIn struct {
	file *os.File
	path string
}

func (s standIn) Write(data []byte) (int, error) {
	n, err := s.file.Write(data)
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		e.Path = s.path
	}
	return n, err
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
