package format

import (
	"bytes"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// Walk cuts a file, a Maildir or a folder into parts, in sorted order. What
// cannot be read becomes a part whose Parse gives the error.
func Walk(path string, o Options) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		const named = 10
		unknown, names := 0, []string{}
		count := func(p Part) bool {
			if p.unknown {
				if unknown++; unknown <= named {
					names = append(names, filepath.Base(p.Where))
				}
			}
			return yield(p)
		}
		for f := range files(path) {
			if !f.cut(o, count) {
				return
			}
		}
		if unknown > 0 {
			cause := "passed over " + display.Count(unknown, "file") + " of no known kind, such as " + strings.Join(names, ", ")
			yield(skipped(path, fault.Failed(cause, "the formats are "+kindNames)))
		}
	}
}

// Bytes cuts what was fetched as Walk cuts a file. The name, such as a URL,
// stands for the path: it is each item's Location, a document's identity, and by
// its extension a hint at the format. It appears in errors, so it must hold no secret.
func Bytes(name string, data []byte, o Options) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		file{path: name, size: int64(len(data)), named: true, fetched: bytes.NewReader(data)}.cut(o, yield)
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
	info      fs.FileInfo
	modified  time.Time
	fetched   io.Reader // its content, if it is not on disk
}

func (f file) location() string {
	if f.fetched != nil {
		return clean(f.path)
	}
	return clean(absolute(f.path))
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

	// These two may be nil.
	ignore func(path string) bool
	enter  func(dir string) bool // called before a folder is listed
}

func (w walker) visit(f file) bool {
	info, err := os.Stat(f.path)
	f.info = info
	switch {
	case err != nil:
		f.err = err
	case info.IsDir():
		return w.folder(f)
	case info.Mode().IsRegular():
		f.size, f.modified = info.Size(), info.ModTime().Truncate(time.Second)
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
	if w.enter != nil && !w.enter(dir.path) {
		return false
	}
	entries, err := os.ReadDir(dir.path)
	if err != nil && !w.yield(file{path: dir.path, err: err}) {
		return false
	}
	maildir := isMaildir(dir.path)
	holdsMessages := isMessageFolder(filepath.Base(dir.path)) && isMaildir(filepath.Dir(dir.path))
	for _, e := range entries {
		path := filepath.Join(dir.path, e.Name())
		if passOver(path, maildir) || w.ignore != nil && w.ignore(path) {
			continue
		}
		if !w.visit(file{path: path, inMaildir: holdsMessages}) {
			return false
		}
	}
	return true
}

func passOver(path string, inMaildirRoot bool) bool {
	name := filepath.Base(path)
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

// A Listed is a file that Walk would read.
type Listed struct {
	Path    string
	Info    fs.FileInfo // nil if it cannot be examined, or is a folder that cannot be listed
	Message bool        // it is in a Maildir's cur or new
}

// List finds the files under a folder as Walk does, and opens none.
func List(root string, ignore func(path string) bool) iter.Seq[Listed] {
	return func(yield func(Listed) bool) {
		each := func(f file) bool { return yield(Listed{f.path, f.info, f.inMaildir}) }
		walker{yield: each, seen: map[string]bool{}, ignore: ignore}.visit(file{path: root})
	}
}

// Folders yields each folder that List looks in, before looking.
func Folders(root string, ignore func(path string) bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		walker{yield: func(file) bool { return true }, seen: map[string]bool{}, ignore: ignore, enter: yield}.visit(file{path: root})
	}
}

// PassedOver reports whether Walk leaves out a path that it meets in a folder.
func PassedOver(path string) bool { return passOver(path, isMaildir(filepath.Dir(path))) }

// IsMaildir reports whether a folder is a Maildir.
func IsMaildir(path string) bool { return isMaildir(path) }

// Parts cuts the file as it now is. One that is empty has none.
func (l Listed) Parts(o Options) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		each := func(f file) bool { return f.err == nil && f.size == 0 || f.cut(o, yield) }
		walker{yield: each, seen: map[string]bool{}}.visit(file{path: l.Path, inMaildir: l.Message})
	}
}

// Warning makes a part that holds nothing but a warning.
func Warning(where string, why error) Part { return skipped(where, why) }

// Since returns the part without what was written before t. Events are kept, as they may be yet to come.
func (p Part) Since(t time.Time) Part {
	if parse := p.parse; parse != nil && !t.IsZero() {
		p.parse = func() Result {
			r := parse()
			had := len(r.Items)
			r.Items = slices.DeleteFunc(r.Items, func(it item.Item) bool { return it.Event == nil && !it.Time.IsZero() && it.Time.Before(t) })
			if had > 0 && len(r.Items) == 0 {
				r.Warnings = nil
			}
			return r
		}
	}
	return p
}
