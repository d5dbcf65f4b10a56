package source

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

// stepsPerCursor is how often a long read on disk says how far it has got.
const stepsPerCursor = 200

func settleFiles(s Spec) (Spec, error) {
	s, err := settlePath(s)
	if err != nil {
		return s, err
	}
	if s.Ignore, err = settleIgnore(s.Location, s.Ignore); err != nil {
		return s, err
	}
	if s.Kind == Mbox {
		f, _, err := openMboxFile(s.Location)
		if err != nil {
			return s, err
		}
		return s, f.Close()
	}
	if _, err := checkFolder(s.Location); err != nil {
		return s, err
	}
	if s.Kind == Maildir && !holdsMaildir(s.Location) {
		return s, fault.Invalid(s.Location+" is not a Maildir: it has no cur and new folders", "name the folder that has them, or add it as a folder")
	}
	return s, nil
}

func openFiles(s Spec, around Surroundings) Reader {
	if s.Kind == Mbox {
		return mboxReader{s, around}
	}
	return folderReader{s, around}
}

// settlePath makes the location absolute, and names the source after it.
func settlePath(s Spec) (Spec, error) {
	path := s.Location
	if path == "" {
		return s, fault.Invalid("the path is empty", "write . for the present folder")
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(path)+"/", "~/") {
		path = home + path[1:]
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return s, err
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return s, pathFault(path, err)
	}
	name := strings.Trim(filepath.Base(path), `./\`)
	if s.Kind == Mbox || s.Kind == Git {
		name = strings.TrimSuffix(name, "."+string(s.Kind))
	}
	s.Location, s.Name = path, cmp.Or(s.Name, name, string(s.Kind))
	return s, nil
}

// checkFolder makes sure that a folder can be listed, and reports whether it is empty.
func checkFolder(path string) (empty bool, err error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return false, fault.Invalid(path+" is a file, not a folder", "name its folder, or add a mailbox file as an mbox")
	}
	dir, err := os.Open(path)
	if err != nil {
		return false, pathFault(path, err)
	}
	defer dir.Close()
	names, err := dir.Readdirnames(1)
	if err != nil && !errors.Is(err, io.EOF) {
		return false, pathFault(path, err)
	}
	return len(names) == 0, nil
}

// holdsMaildir also accepts a folder of Maildirs, as mbsync and OfflineIMAP make.
func holdsMaildir(root string) bool {
	for dir := range format.Folders(root, func(string) bool { return false }) {
		if format.IsMaildir(dir) {
			return true
		}
	}
	return false
}

func pathFault(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fault.NotFound(path+" is not there", "check the path, and that its drive is mounted")
	}
	if p, ok := errors.AsType[*fs.PathError](err); ok {
		err = p.Err
	}
	return fault.Failed(fmt.Sprintf("%s cannot be read: %v", path, err), "check its permissions, and that its drive is mounted")
}

// What editors, downloads, package managers and the Mind itself leave in a folder.
var (
	litterNames    = []string{"node_modules", "__pycache__", "4913", "mind.json", "mindful-harness.log"}
	litterSuffixes = []string{
		"~", ".swp", ".swo", ".swx", ".bak", ".orig", ".tmp", ".temp", ".lock", ".part", ".crdownload", "___jb_tmp___", "___jb_old___",
		".db", ".db-journal", ".sqlite", "-wal", "-shm",
	}
)

func isLitter(name string) bool {
	name = strings.ToLower(name)
	return slices.Contains(litterNames, name) || strings.HasPrefix(name, "~$") || name[0] == '#' && name[len(name)-1] == '#' ||
		slices.ContainsFunc(litterSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// settleIgnore checks the patterns. In their stored form, only one that is tied to the root has a slash.
func settleIgnore(root string, patterns []string) (settled []string, err error) {
	for _, typed := range patterns {
		pattern := strings.TrimRight(filepath.ToSlash(typed), "/")
		for _, start := range []string{filepath.ToSlash(root) + "/", "./"} {
			if rest, ok := strings.CutPrefix(pattern, start); ok {
				pattern = "/" + rest
			}
		}
		if pattern == "" || pattern[0] == '!' || !doublestar.ValidatePattern(pattern) {
			return nil, fault.Invalid(fmt.Sprintf("%q is not a pattern to ignore", typed), "write a name such as drafts, or a pattern such as '*.pdf' or 'archive/**/*.md'")
		}
		settled = append(settled, pattern)
	}
	return settled, nil
}

// Ignores reports whether a file is left out, by its own name or that of a folder above it.
func (s Spec) Ignores(path string) bool {
	for ; len(path) > len(s.Location); path = filepath.Dir(path) {
		if s.ignores(path) {
			return true
		}
	}
	return false
}

// ignores reports whether a file or folder below the location is left out.
func (s Spec) ignores(path string) bool {
	name := filepath.Base(path)
	return isLitter(name) || slices.ContainsFunc(s.Ignore, func(pattern string) bool {
		if !strings.Contains(pattern, "/") {
			return doublestar.MatchUnvalidated(pattern, name)
		}
		below := strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(path, s.Location)), "/")
		return doublestar.MatchUnvalidated(strings.TrimPrefix(pattern, "/"), below)
	})
}
