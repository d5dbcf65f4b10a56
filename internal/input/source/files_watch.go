package source

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

// A burst of file events is one change, told when it pauses or has gone on for too long.
const (
	burstPause   = 200 * time.Millisecond
	burstLongest = 5 * time.Second
)

// A diskWatch says what to watch for one source.
type diskWatch struct {
	root    string
	folders iter.Seq[string]       // those inside the root
	matters func(path string) bool // for an event in one of them
}

func (r folderReader) Watch(ctx context.Context, changed func()) error {
	return diskWatch{r.Location, format.Folders(r.Location, r.ignores), func(path string) bool {
		// A hidden folder that was just made may be about to become a Maildir.
		return !r.ignores(path) && (!format.PassedOver(path) || isFolder(path))
	}}.run(ctx, changed)
}

func (r mboxReader) Watch(ctx context.Context, changed func()) error {
	return diskWatch{root: r.Location, folders: slices.Values([]string{})}.run(ctx, changed)
}

func (d diskWatch) run(ctx context.Context, changed func()) error {
	for ctx.Err() == nil {
		if err := d.untilReshaped(ctx, changed); err != nil {
			return d.explain(err)
		}
	}
	return nil
}

// untilReshaped watches until a folder comes, goes or moves. Watches follow a
// folder and not its name, so starting afresh is the sure way to get them right.
func (d diskWatch) untilReshaped(ctx context.Context, changed func()) error {
	w, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer w.Close()
	roots := []string{d.root}
	if target, err := filepath.EvalSymlinks(d.root); err == nil {
		roots = append(roots, target)
	}
	inside, err := d.start(w, roots)
	if err != nil {
		return err
	}
	changed()
	var pause, longest <-chan time.Time
	for reshaped := false; ; {
		select {
		case <-ctx.Done():
			return nil
		case err := <-w.Errors:
			if errors.Is(err, fsnotify.ErrEventOverflow) {
				return nil
			}
			return err
		case e := <-w.Events:
			path := filepath.Clean(e.Name)
			isRoot := slices.Contains(roots, path) || slices.Contains(roots, strings.TrimSuffix(path, ".lock"))
			isAbove := slices.ContainsFunc(roots, func(root string) bool { return filepath.Dir(root) == path })
			if !isRoot && !isAbove && (!inside[filepath.Dir(path)] || !inside[path] && !d.matters(path)) {
				continue
			}
			if e.Has(fsnotify.Create | fsnotify.Remove | fsnotify.Rename) {
				reshaped = reshaped || isRoot || isAbove || inside[path] || isFolder(path)
			}
			if pause = time.After(burstPause); longest == nil {
				longest = time.After(burstLongest)
			}
			continue
		case <-pause:
		case <-longest:
		}
		if pause, longest = nil, nil; reshaped {
			return nil
		}
		changed()
	}
}

// start watches the folders inside the root, and the one above it, where a replacement shows.
func (d diskWatch) start(w *fsnotify.Watcher, roots []string) (inside map[string]bool, err error) {
	inside = map[string]bool{}
	for dir := range d.folders {
		// A folder that is gone or closed to us is for Read to report.
		if err := w.Add(dir); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		inside[dir] = true
	}
	for _, root := range roots {
		if err := w.Add(filepath.Dir(root)); err != nil && (len(inside) == 0 || !errors.Is(err, fs.ErrPermission)) {
			return nil, err
		}
	}
	return inside, nil
}

func (d diskWatch) explain(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) {
		return fault.Failed("the system's limit on watched files was reached at "+d.root+"; the periodic rescan still runs",
			"ignore large subfolders, or raise the limit (on Linux, fs.inotify.max_user_watches and max_user_instances)")
	}
	return fault.Failed(d.root+" cannot be watched ("+err.Error()+"); the periodic rescan still runs", "check that it is there and can be read")
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
