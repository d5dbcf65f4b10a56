package format

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/fault"
)

// Walk cuts a file, a Maildir or a folder into parts, in sorted order. What
// cannot be read becomes a part whose Parse gives the error.
func Walk(path string, o Options) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		for f := range files(path) {
			if !f.cut(o, yield) {
				return
			}
		}
	}
}

// Size returns the on-disk bytes that the parts of Walk add up to.
func Size(path string) (total int64) {
	for f := range files(path) {
		total += f.size
	}
	return total
}

// A file is one thing found under a path.
type file struct {
	path      string
	size      int64
	named     bool // given directly, not found in a folder
	inMaildir bool
	special   bool // a pipe, socket or device
	err       error
}

var errSpecial = fault.Failed("skipped, as it is not a regular file", "name it directly to read it")

func files(path string) iter.Seq[file] {
	return func(yield func(file) bool) {
		w := walker{yield: yield, seen: map[string]bool{}}
		w.visit(file{path: path, named: true})
	}
}

type walker struct {
	yield func(file) bool
	seen  map[string]bool // folders by their real path, which ends symlink loops
}

func (w walker) visit(f file) bool {
	info, err := os.Stat(f.path)
	switch {
	case err != nil:
		f.err = err
	case info.IsDir():
		return w.folder(f)
	case info.Mode().IsRegular():
		f.size = info.Size()
	default:
		f.special = true
	}
	return w.yield(f)
}

func (w walker) folder(dir file) bool {
	if resolved, err := filepath.EvalSymlinks(absolute(dir.path)); err == nil {
		if w.seen[resolved] {
			return true
		}
		w.seen[resolved] = true
	}
	entries, err := os.ReadDir(dir.path)
	if err != nil && !w.yield(file{path: dir.path, err: err}) {
		return false
	}
	maildir := isMaildir(dir.path)
	holdsMessages := isMessageFolder(filepath.Base(dir.path)) && isMaildir(filepath.Dir(dir.path))
	for _, e := range entries {
		path := filepath.Join(dir.path, e.Name())
		if passOver(e, path, maildir) {
			continue
		}
		if !w.visit(file{path: path, inMaildir: holdsMessages}) {
			return false
		}
	}
	return true
}

func passOver(e fs.DirEntry, path string, inMaildirRoot bool) bool {
	name := e.Name()
	if name[0] == '.' {
		return !isMaildir(path)
	}
	if inMaildirRoot && name == "tmp" {
		return true
	}
	startsName := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	return inMaildirRoot && slices.ContainsFunc(maildirIndexes, startsName) || strings.HasSuffix(name, ".msf")
}

// maildirIndexes start the names of the files that mail servers keep beside cur and new.
var maildirIndexes = []string{"dovecot", "courier", "maildirfolder", "maildirsize", "subscriptions"}

func isMessageFolder(name string) bool { return name == "cur" || name == "new" }

// isMaildir does not ask for all three folders, since copies drop the empty ones.
func isMaildir(path string) bool {
	found := 0
	for _, name := range []string{"cur", "new", "tmp"} {
		if info, err := os.Stat(filepath.Join(path, name)); err == nil && info.IsDir() {
			if name == "cur" {
				return true
			}
			found++
		}
	}
	return found == 2
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}
