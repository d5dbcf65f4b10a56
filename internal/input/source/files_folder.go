package source

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

// A folderReader reads a folder or a Maildir.
type folderReader struct {
	Spec
	around Surroundings
}

// A folderCursor says which files were read, in the same space for any number of them.
type folderCursor struct {
	Sketch fileSketch `json:"sketch"`
	// Newest is the latest change in the sketch. Later files are surely new, and need not blur the comparison.
	Newest int64 `json:"newest"`
	Files  int   `json:"files"`
	// Fresh has the content sums of files that were read too soon after a write to trust their times.
	Fresh  map[string]string `json:"fresh,omitempty"`
	Device string            `json:"device,omitempty"`
}

const mostFreshFiles = 256

func (f seenFile) key() string { return fmt.Sprintf("%.8x", f.version[:]) }

// freshSum is empty for a file whose times can be trusted.
func (f seenFile) freshSum() string {
	if f.regular && justWritten(time.Unix(0, f.changed)) {
		return contentSum(f.path)
	}
	return ""
}

func (c *folderCursor) add(f seenFile, freshSum string) {
	c.Files++
	if freshSum != "" {
		if len(c.Fresh) == mostFreshFiles {
			return // so it is read once more
		}
		c.Fresh[f.key()] = freshSum
	}
	c.Sketch.add(f.version)
	c.Newest = max(c.Newest, f.changed)
}

func (r folderReader) Read(ctx context.Context, cursor json.RawMessage, yield func(Step) bool) error {
	var was folderCursor
	if json.Unmarshal(cursor, &was) != nil || len(was.Sketch) != sketchBytes {
		was = folderCursor{Sketch: make(fileSketch, sketchBytes)}
	}
	now, unread, err := r.compare(ctx, was)
	if err != nil {
		return err
	}
	save := func() bool {
		next, _ := json.Marshal(now)
		same := bytes.Equal(next, cursor)
		cursor = next
		return same || yield(Step{Cursor: next})
	}
	for i, f := range unread {
		if ctx.Err() != nil || !r.readFile(f, &now, yield) || (i+1)%stepsPerCursor == 0 && !save() {
			return ctx.Err()
		}
	}
	save()
	return nil
}

// compare returns a cursor of the files that need no reading, and the others, oldest first.
func (r folderReader) compare(ctx context.Context, was folderCursor) (now folderCursor, unread []seenFile, err error) {
	now = folderCursor{Sketch: make(fileSketch, sketchBytes), Fresh: map[string]string{}}
	if now.Device, err = r.mounted(was); err != nil {
		return now, nil, err
	}
	var found []seenFile
	old := make(fileSketch, sketchBytes)
	for listed := range format.List(r.Location, r.ignores) {
		if ctx.Err() != nil {
			return now, nil, ctx.Err()
		}
		f := see(r.Location, listed)
		if found = append(found, f); f.changed <= was.Newest {
			old.add(f.version)
		}
	}
	unread = slices.DeleteFunc(found, func(f seenFile) bool {
		if f.changed > was.Newest || !old.agreesOn(f.version, was.Sketch) {
			return false
		}
		fresh := ""
		if len(was.Fresh) > 0 && was.Fresh[f.key()] != "" {
			if fresh = f.freshSum(); was.Fresh[f.key()] != cmp.Or(fresh, contentSum(f.path)) {
				return false
			}
		}
		now.add(f, fresh)
		return true
	})
	slices.SortStableFunc(unread, func(a, b seenFile) int { return cmp.Compare(a.changed, b.changed) })
	return now, unread, nil
}

// mounted returns the folder's device. A drive that is taken away leaves an empty folder on another.
func (r folderReader) mounted(was folderCursor) (string, error) {
	empty, err := checkFolder(r.Location)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(r.Location)
	if err != nil {
		return "", pathFault(r.Location, err)
	}
	if empty && was.Files > 0 && was.Device != deviceOf(info) {
		return "", fault.Failed(r.Location+" is empty, and no longer on the drive that it was on", "mount the drive, or remove the source")
	}
	return deviceOf(info), nil
}

func (r folderReader) readFile(f seenFile, read *folderCursor, yield func(Step) bool) bool {
	gone := func() bool {
		_, err := os.Lstat(f.path)
		return errors.Is(err, fs.ErrNotExist)
	}
	fresh, started := f.freshSum(), false
	for part := range (format.Listed{Path: f.path, Message: f.message}).Parts(r.formatOptions(r.around)) {
		if !started && gone() {
			return true // renamed since the scan, so the next one finds it
		}
		if started = true; !yield(Step{Part: new(part.Since(r.Since))}) {
			return false
		}
	}
	read.add(f, fresh)
	return true
}

func (r folderReader) Test(ctx context.Context) (string, error) {
	_, found, err := r.compare(ctx, folderCursor{Sketch: make(fileSketch, sketchBytes)})
	if r.Kind == Maildir {
		return display.Count(len(found), "message"), err
	}
	return display.Count(len(found), "file"), err
}
