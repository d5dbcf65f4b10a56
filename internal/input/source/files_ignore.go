package source

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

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
