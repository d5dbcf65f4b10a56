package format

import (
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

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

// Parts cuts the file as it now is. One that is empty or of no known kind has none.
func (l Listed) Parts(o Options) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		known := func(p Part) bool { return p.unknown || yield(p) }
		each := func(f file) bool { return f.err == nil && f.size == 0 || f.cut(o, known) }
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
