package app

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
)

// mostSkipped is how many files of each sort a source remembers: of no known kind, and unreadable.
const mostSkipped = 200

// A Skipped is a file or message that a source has and could not read.
type Skipped struct {
	File    string `json:"file"`
	Cause   string `json:"cause"`
	Unknown bool   `json:"unknown_kind,omitempty"` // such as a picture
}

// A skipList keeps up with what a read skips, since its cursor will pass over those files from then on.
type skipList struct {
	mu     sync.Mutex
	byFile map[string]Skipped
	counts map[bool]int
	again  map[string]bool // the files that this read has opened
}

// newSkipList starts from what was skipped before, and is still there.
func newSkipList(s storedSource) *skipList {
	l := &skipList{byFile: map[string]Skipped{}, counts: map[bool]int{}, again: map[string]bool{}}
	for _, skipped := range s.Skipped {
		if _, err := os.Lstat(skipped.File); !s.ReadsFiles() || !errors.Is(err, fs.ErrNotExist) && !s.Ignores(skipped.File) {
			l.add(skipped)
		}
	}
	return l
}

func (l *skipList) add(s Skipped) {
	if old, known := l.byFile[s.File]; known && old.Unknown && !s.Unknown { // in a zip, say the worse
		l.counts[true]--
	} else if known || l.counts[s.Unknown] == mostSkipped {
		return
	}
	l.byFile[s.File] = s
	l.counts[s.Unknown]++
}

// open forgets what was wrong with a file that is being read again.
func (l *skipList) open(file string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if old, known := l.byFile[file]; known && !l.again[file] {
		delete(l.byFile, file)
		l.counts[old.Unknown]--
		l.again[file] = true
	}
}

func (l *skipList) note(step source.Step, result format.Result) {
	if step.File == "" || result.Err == nil && !step.Part.Unknown() {
		return
	}
	s := Skipped{File: step.File, Cause: step.Part.Where + ": is of no known kind", Unknown: true}
	if result.Err != nil {
		s.Cause, s.Unknown = result.Err.Error(), false
	}
	s.Cause = display.Short(secret.Mask(strings.TrimLeft(strings.TrimPrefix(s.Cause, s.File), ":/ ")), 300)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.again[s.File] = true
	l.add(s)
}

// all puts the unreadable first.
func (l *skipList) all() []Skipped {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.SortedFunc(maps.Values(l.byFile), func(a, b Skipped) int {
		switch {
		case a.Unknown == b.Unknown:
			return strings.Compare(a.File, b.File)
		case a.Unknown:
			return 1
		}
		return -1
	})
}

// Gaps says in a line what the source has and the Mind lacks, or nothing.
func (h Health) Gaps() string {
	var parts []string
	if n := len(h.Skipped); n >= mostSkipped {
		parts = append(parts, display.Number(n)+" or more files not read")
	} else if n > 0 {
		parts = append(parts, display.Count(n, "file")+" not read")
	}
	if h.Backlog > 0 {
		parts = append(parts, display.Count(h.Backlog, "older message")+" to come")
	}
	return strings.Join(parts, ", ")
}

// losses is Gaps without the files of no known kind, which are mostly pictures.
func (h Health) losses() string {
	h.Skipped = without(h.Skipped, func(s Skipped) bool { return s.Unknown })
	return h.Gaps()
}
