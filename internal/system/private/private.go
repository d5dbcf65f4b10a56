// Package private keeps files to their owner: 0600, in 0700 folders, and never
// behind a symlink that someone else could have planted.
package private

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// The modes of what the product creates.
const (
	FileMode   = 0o600
	FolderMode = 0o700
)

// Inspect describes the plain file at path, or returns nil if nothing is there.
// It refuses a symlink, a folder and anything else.
func Inspect(path string) (fs.FileInfo, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, Explain(err)
	case info.Mode()&fs.ModeSymlink != 0:
		return nil, fault.Failed(path+" is a symlink, which is refused", "name the real file, or remove the link")
	case !info.Mode().IsRegular():
		return nil, fault.Failed(path+" is not a plain file", "name a file")
	}
	return info, nil
}

// Folder creates dir if it is missing. One that exists is left as it is.
func Folder(dir string) error { return Explain(os.MkdirAll(dir, FolderMode)) }

// Explain gives a file system error a remedy.
func Explain(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return unusable(e.Path, e.Err)
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return unusable(e.New, e.Err)
	}
	return err
}

func unusable(path string, cause error) error {
	return fault.Failed(fmt.Sprintf("cannot use %s: %v", path, cause), "check the path, its permissions and the free space")
}
