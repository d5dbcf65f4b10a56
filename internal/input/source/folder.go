package source

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
	// Readers is the readersVersion that read the files.
	Readers int `json:"readers,omitempty"`
}

// readersVersion rises when more kinds of file can be read, so that those which were passed over are looked at again.
const readersVersion = 1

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
	now = folderCursor{Sketch: make(fileSketch, sketchBytes), Fresh: map[string]string{}, Readers: readersVersion}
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
		if f.changed > was.Newest || was.Readers < readersVersion && !f.message || !old.agreesOn(f.version, was.Sketch) {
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
		if started = true; !yield(Step{Part: new(part.Since(r.Since)), File: f.path}) {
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

// A fingerprint stands for one version of one file.
type fingerprint [16]byte

func fingerprintOf(fields ...any) fingerprint {
	sum := sha256.Sum256(fmt.Appendln(nil, fields...))
	return fingerprint(sum[:16])
}

// A fileSketch sums a set of fingerprints in a fixed space: each is added to
// four cells. A file that is in one set and not in another makes all its four
// differ, so one cell that is the same clears a file. The only likely mistake is
// to read a file again.
type fileSketch []byte

const sketchBytes = 4 * 4096

func (s fileSketch) cell(f fingerprint, i int) []byte {
	return s[int(binary.BigEndian.Uint16(f[2*i:]))*4%sketchBytes:][:4]
}

func (s fileSketch) add(f fingerprint) {
	for i := range 4 {
		cell := s.cell(f, i)
		binary.BigEndian.PutUint32(cell, binary.BigEndian.Uint32(cell)+(binary.BigEndian.Uint32(f[8:])|1))
	}
}

func (s fileSketch) agreesOn(f fingerprint, other fileSketch) bool {
	for i := range 4 {
		if [4]byte(s.cell(f, i)) == [4]byte(other.cell(f, i)) {
			return true
		}
	}
	return false
}

// A seenFile is a file as one scan found it.
type seenFile struct {
	path    string
	version fingerprint
	changed int64 // in nanoseconds
	message bool
	regular bool
}

func see(root string, l format.Listed) seenFile {
	f, below := seenFile{path: l.Path, message: l.Message}, strings.TrimPrefix(l.Path, root)
	switch {
	case l.Info == nil || !l.Info.Mode().IsRegular():
		f.version = fingerprintOf(below)
	case l.Message:
		// Neither the flags nor the folder count, as a message is renamed when those change. But one that is rescued from junk must be read.
		name := filepath.Base(l.Path)
		if i := strings.IndexAny(name, ":;!"); i > 0 {
			name = name[:i]
		}
		if format.FiledAsJunk(l.Path) {
			name += " junk"
		}
		f.changed, f.version = l.Info.ModTime().UnixNano(), fingerprintOf(name, l.Info.Size(), uint32(l.Info.Mode()))
	default:
		f.changed, f.version, f.regular = changeTime(l.Info).UnixNano(), versionOf(below, l.Info), true
	}
	return f
}

func versionOf(name string, info fs.FileInfo) fingerprint {
	return fingerprintOf(name, info.Size(), info.ModTime().UnixNano(), changeTime(info).UnixNano())
}

// justWritten reports whether a file could be written again and keep its times.
// The coarsest tick is FAT's two seconds, and a file server's clock may be ahead.
func justWritten(changed time.Time) bool {
	age := time.Since(changed)
	return age < 2*time.Second && age > -time.Minute
}

// contentSum is the same for every file that cannot be read.
func contentSum(path string) string {
	hash := sha256.New()
	if f, err := os.Open(path); err == nil {
		_, _ = io.Copy(hash, io.LimitReader(f, 64<<20))
		_ = f.Close()
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}
