package source

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

// Nothing marks the end of an mbox's last message, so it is taken once the file has been still for a time.
const (
	mboxStill         = time.Second
	mboxStillIfRagged = time.Minute // without the blank line that writers end with
	mboxLockLife      = 5 * time.Minute
)

type mboxReader struct {
	Spec
	around Surroundings
}

type mboxCursor struct {
	format.MboxMark
	// Version is set when the file was read to its end, and spares the check of the mark.
	Version []byte `json:"version,omitempty"`
}

func (c mboxCursor) encoded() json.RawMessage {
	data, _ := json.Marshal(c)
	return data
}

func openMboxFile(path string) (f *os.File, bare bool, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, false, fault.Invalid(path+" is not a file", "name the mbox file itself, or add a folder as a folder or a maildir")
	}
	if f, err = os.Open(path); err != nil {
		return nil, false, pathFault(path, err)
	}
	isMbox, bare := format.SniffMbox(f)
	if !isMbox {
		_ = f.Close()
		return nil, false, fault.Invalid(path+` is not an mbox: it does not start with a "From " line`, "check the path, or add its folder as a folder")
	}
	return f, bare, nil
}

func (r mboxReader) Read(ctx context.Context, cursor json.RawMessage, yield func(Step) bool) error {
	f, bare, err := openMboxFile(r.Location)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return pathFault(r.Location, err)
	}
	var at mboxCursor
	version, trusted := versionOf("", info), !justWritten(changeTime(info))
	if json.Unmarshal(cursor, &at) == nil && bytes.Equal(at.Version, version[:]) {
		return nil
	}
	if at.Version = nil; !bare || !at.Holds(f) {
		at = mboxCursor{}
	}
	whole := false
	if bare {
		whole = r.readOn(ctx, f, info, &at, yield)
	} else {
		whole = r.readPacked(ctx, yield)
	}
	if whole && trusted {
		at.Version = version[:]
	}
	if whole && !bytes.Equal(at.encoded(), cursor) {
		yield(Step{Cursor: at.encoded()})
	}
	return ctx.Err()
}

// readOn moves the cursor on, and reports whether it reached the end.
func (r mboxReader) readOn(ctx context.Context, f *os.File, info fs.FileInfo, at *mboxCursor, yield func(Step) bool) (whole bool) {
	whole = true
	rest := io.NewSectionReader(f, at.Offset, info.Size()-at.Offset)
	format.MboxFrom(r.Location, rest, at.MboxMark, r.formatOptions(r.around), func(part format.Part, after format.MboxMark, last bool) bool {
		if whole = ctx.Err() == nil; whole && last && !r.finished(ctx, f, info) {
			held := format.Warning(part.Where, fault.Failed("seems to be still being written", "it will be read when it is complete, or has not changed for a minute"))
			yield(Step{Part: &held, Cursor: at.encoded()})
			whole = false
		}
		if whole {
			at.MboxMark = after
			whole = yield(Step{Part: new(part.Since(r.Since)), File: r.Location, Cursor: at.encoded()})
		}
		return whole
	})
	return whole
}

// readPacked reads a compressed or re-encoded mbox, in which no place can be kept.
func (r mboxReader) readPacked(ctx context.Context, yield func(Step) bool) bool {
	for part := range format.Walk(r.Location, r.formatOptions(r.around)) {
		if ctx.Err() != nil || !yield(Step{Part: new(part.Since(r.Since)), File: r.Location}) {
			return false
		}
	}
	return true
}

// finished reports whether the last message of the file, as info found it, is complete.
func (r mboxReader) finished(ctx context.Context, f *os.File, info fs.FileInfo) bool {
	age := time.Since(info.ModTime()).Abs()
	end := make([]byte, 3)
	_, _ = f.ReadAt(end, info.Size()-int64(len(end)))
	if !bytes.HasSuffix(end, []byte("\n\n")) && string(end) != "\n\r\n" && age < mboxStillIfRagged {
		return false
	}
	if age < mboxStill {
		select {
		case <-time.After(mboxStill - age):
		case <-ctx.Done():
			return false
		}
	}
	if lock, err := os.Stat(r.Location + ".lock"); err == nil && time.Since(lock.ModTime()) < mboxLockLife {
		return false
	}
	now, err := f.Stat()
	return err == nil && now.Size() == info.Size()
}

func (r mboxReader) Test(ctx context.Context) (string, error) {
	f, _, err := openMboxFile(r.Location)
	if err != nil {
		return "", err
	}
	defer f.Close()
	count := 0
	if info, err := f.Stat(); err == nil && info.Size() > 0 {
		r.readPacked(ctx, func(Step) bool { count++; return true })
	}
	return display.Count(count, "message"), ctx.Err()
}
