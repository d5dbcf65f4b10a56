package app

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
)

// A fileFocus picks the file tripwires to test. The zero value picks none.
type fileFocus struct {
	picks  func(dir string, rule watch.Tripwire) bool
	edited bool // what it picks is known to have been written to
}

func (f fileFocus) rules(c mind.Content) []watch.Tripwire {
	return slices.DeleteFunc(c.FileTripwires(), func(rule watch.Tripwire) bool { return f.picks == nil || !f.picks(c.Dir, rule) })
}

func (f fileFocus) takesIn(c mind.Content) bool { return len(f.rules(c)) > 0 }

// inside picks the tripwires that lie in a folder.
func (g *Glance) inside(folder string) fileFocus {
	return fileFocus{picks: func(dir string, rule watch.Tripwire) bool {
		root, pattern := g.place(dir, rule)
		_, ok := below(folder, filepath.Join(root, pattern))
		return ok
	}}
}

// covering picks the tripwires that look at a file.
func (g *Glance) covering(file string) fileFocus {
	if !filepath.IsAbs(file) {
		file = filepath.Join(g.folder, file)
	}
	// The file may be watched by its own name or, if it is a link, by its target's.
	names := []string{filepath.Join(g.paths.of(filepath.Dir(file)), filepath.Base(file)), g.paths.of(file)}
	return fileFocus{edited: true, picks: func(dir string, rule watch.Tripwire) bool {
		root, pattern := g.place(dir, rule)
		return slices.ContainsFunc(names, func(file string) bool {
			name, ok := below(root, file)
			// A pattern may also be the plain name of a file or a folder.
			return ok && (strings.HasPrefix(name+"/", pattern+"/") || pattern == "." || doublestar.MatchUnvalidated(pattern, name))
		})
	}}
}

// place returns the real folder in which a file tripwire looks, and what it looks for there.
func (g *Glance) place(dir string, rule watch.Tripwire) (root, pattern string) {
	root, pattern = doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(WatchedPath(rule))))
	if !filepath.IsAbs(root) {
		root = filepath.Join(dir, root)
	}
	return g.paths.of(root), pattern
}

// WatchedPath returns the file or glob of a file tripwire.
func WatchedPath(rule watch.Tripwire) string {
	if rule.Kind != watch.Lacks {
		return rule.Arg
	}
	volume := filepath.VolumeName(rule.Arg)
	name, _, _ := strings.Cut(rule.Arg[len(volume):], ":")
	return volume + strings.TrimSpace(name)
}

// below returns path as it is written from folder, if it is in it.
func below(folder, path string) (string, bool) {
	name, err := filepath.Rel(folder, path)
	return filepath.ToSlash(name), folder != "" && err == nil && filepath.IsLocal(name)
}

// realPaths remembers where paths lead once their symlinks are followed.
type realPaths map[string]string

// of follows the links in as much of path as exists.
func (known realPaths) of(path string) string {
	resolved, ok := known[path]
	if ok {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	resolved = filepath.Join(known.of(parent), filepath.Base(path))
	if info, err := os.Lstat(resolved); err == nil && (info.Mode()&os.ModeSymlink != 0 || runtime.GOOS == "windows") {
		if target, err := filepath.EvalSymlinks(resolved); err == nil { // which on Windows also spells out short names
			resolved = target
		}
	}
	known[path] = resolved
	return resolved
}
