// Package filewatch tests the tripwires that look at files.
package filewatch

import (
	"bytes"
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
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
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
func Test(e mind.Entry, rule watch.Tripwire) string {
	if rule.Kind == watch.Lacks {
		return lacks(e.Dir, rule.Arg)
	}
	now, newest := digest(e.Dir, rule.Arg)
	switch {
	case now == e.Files[rule.Arg]:
		return ""
	case now == NoFiles:
		return rule.Arg + " is gone."
	case newest == rule.Arg:
		return rule.Arg + " has changed since this was last confirmed."
	}
	return fmt.Sprintf("%s has changed since this was last confirmed; the newest file is %s.", rule.Arg, newest)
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

func lacks(dir, arg string) string {
	volume := filepath.VolumeName(arg)
	name, wanted, _ := strings.Cut(arg[len(volume):], ":")
	name = volume + strings.TrimSpace(name)
	path := resolve(dir, name)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return name + " does not exist."
	}
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return name + " is not a readable file of 64 MiB or less."
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return name + " cannot be read."
	}
	// Spacing and line endings are a formatter's business, not a change of fact.
	squeeze := func(b []byte) []byte { return bytes.Join(bytes.Fields(b), []byte(" ")) }
	if bytes.Contains(squeeze(content), squeeze([]byte(wanted))) {
		return ""
	}
	return fmt.Sprintf("%s no longer has %q.", name, strings.TrimSpace(wanted))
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
