// Package filewatch tests the tripwires that look at files.
package filewatch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

// NoFiles is the digest of a glob that matches nothing.
const NoFiles = "none"

// Digests returns the present digest of each of the content's globs.
func Digests(c mind.Content) map[string]string {
	if len(c.IfChanged) == 0 {
		return nil
	}
	digests := map[string]string{}
	for _, glob := range c.IfChanged {
		digests[glob], _ = digest(c.Dir, glob)
	}
	return digests
}

// Test returns what is wrong if the rule has tripped, and otherwise "".
func Test(e mind.Entry, rule tripwire.Tripwire) string {
	return rule.Of().TestFiles(rule, watched{e.Dir, e.Files})
}

// watched are one entry's files on disk.
type watched struct {
	dir       string
	confirmed map[string]string // digests, by glob
}

func (w watched) Changes(glob string) (changed bool, newest string) {
	now, newest := digest(w.dir, glob)
	return now != w.confirmed[glob], newest
}

// digest hashes the names and bytes of the files that match, and names the newest.
func digest(dir, glob string) (sum, newest string) {
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(glob)))
	root := resolve(dir, base)
	if info, err := os.Stat(resolve(dir, glob)); err == nil && info.IsDir() {
		base, root, pattern = glob, resolve(dir, glob), "**"
	}
	names, _ := doublestar.Glob(os.DirFS(root), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	slices.Sort(names)
	hash := sha256.New()
	var latest time.Time
	for _, name := range names {
		path := filepath.Join(root, name)
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || strings.Contains("/"+name, "/.git/") {
			continue
		}
		fmt.Fprintf(hash, "%s\x00%d\x00", name, info.Size())
		if file, err := os.Open(path); err == nil {
			_, _ = io.Copy(hash, file) // a file that can no longer be read has changed too
			_ = file.Close()
		}
		if newest == "" || info.ModTime().After(latest) {
			latest, newest = info.ModTime(), filepath.ToSlash(filepath.Join(base, name))
		}
	}
	if newest == "" {
		return NoFiles, ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16]), newest
}

const maxFileBytes = 64 << 20

func (w watched) Read(name string) ([]byte, error) {
	path := resolve(w.dir, name)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil, errors.New("is not a readable file of 64 MiB or less")
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, errors.New("cannot be read")
	}
	return content, nil
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Project returns the root of the git repository that holds dir.
func Project(dir string) (string, error) {
	root, err := filepath.EvalSymlinks(dir)
	for ; err == nil; root = filepath.Dir(root) {
		if _, err := os.Lstat(filepath.Join(root, ".git")); err == nil {
			return root, nil
		}
		if root == filepath.Dir(root) {
			break
		}
	}
	return "", fault.Invalid(dir+" is not in a git repository", "run this inside the project, or leave the project out")
}
