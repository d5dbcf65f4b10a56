package meaning

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// partSuffix marks a file that is still coming, or has not been checked.
const partSuffix = ".part"

// Fetch downloads whatever is missing or damaged, and carries on from where an
// earlier call stopped. from is a mirror's URL, a folder, or empty for Hugging
// Face. progress, which may be nil, is told how many bytes are there.
func (s Set) Fetch(ctx context.Context, from string, progress func(done, total int64)) error {
	source, err := sourceAt(from)
	if err != nil {
		return err
	}
	folder, err := Folder()
	if err != nil {
		return err
	}
	unlock, err := lock(ctx, folder)
	if err != nil {
		return err
	}
	defer unlock()

	before, total := int64(0), s.Size()
	report := func(bytes int64) {
		if progress != nil {
			progress(before+bytes, total)
		}
	}
	for _, f := range s.files() {
		if err := f.fetch(ctx, source, f.pathIn(folder), report); err != nil {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return err
		}
		report(f.size)
		before += f.size
	}
	return nil
}

// Remove deletes the set's files, whole or partial, and returns how many bytes they had.
func (s Set) Remove(ctx context.Context) (bytes int64, err error) {
	folder, err := Folder()
	if err != nil {
		return 0, err
	}
	if _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	unlock, err := lock(ctx, folder)
	if err != nil {
		return 0, err
	}
	defer unlock()
	bytes = s.Downloaded()
	for _, m := range []model{s.embedder, s.judge} {
		if err := os.RemoveAll(filepath.Join(folder, m.id())); err != nil {
			return 0, fault.Failed("the local models cannot be removed: "+err.Error(), "stop whatever is using them, and check the folder's permissions")
		}
	}
	return bytes, nil
}

// Downloaded returns how many of the set's bytes are on disk, counting unfinished files.
func (s Set) Downloaded() (bytes int64) {
	folder, err := Folder()
	if err != nil {
		return 0
	}
	for _, f := range s.files() {
		for _, suffix := range []string{"", partSuffix} {
			if info, err := os.Stat(f.pathIn(folder) + suffix); err == nil {
				bytes += info.Size()
			}
		}
	}
	return bytes
}

// lock waits until no other process is changing the folder.
func lock(ctx context.Context, folder string) (unlock func(), err error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, unwritable(err)
	}
	held := flock.New(filepath.Join(folder, "fetch.lock"))
	if _, err := held.TryLockContext(ctx, 100*time.Millisecond); ctx.Err() != nil {
		held.Close()
		return nil, ctx.Err()
	} else if err != nil {
		return nil, unwritable(err)
	}
	return func() { held.Close() }, nil
}

func unwritable(err error) error {
	return fault.Failed("the local models cannot be saved: "+err.Error(), "make room, or set "+FolderVariable+" to another folder")
}

func (f file) fetch(ctx context.Context, from source, path string, report func(bytes int64)) error {
	// No stamp is trusted here, so that a fetch mends any damage.
	if f.isAt(path) {
		return f.writeStamp(path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return unwritable(err)
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return unwritable(err)
	}
	part := path + partSuffix
	for {
		resumed, err := f.download(ctx, from, part, report)
		if err != nil {
			return err
		}
		if f.isAt(part) {
			break
		}
		if err := os.Remove(part); err != nil {
			return unwritable(err)
		}
		// If the fault may lie in what an earlier try left, start afresh.
		if !resumed {
			return fault.Failed(fmt.Sprintf("%s from %s has the wrong checksum, and was thrown away", f, from), tryElsewhere)
		}
	}
	if err := os.Rename(part, path); err != nil {
		return unwritable(err)
	}
	return f.writeStamp(path)
}

// download completes the file at part, and reports whether it kept bytes that were there.
func (f file) download(ctx context.Context, from source, part string, report func(bytes int64)) (resumed bool, err error) {
	var have int64
	if info, err := os.Stat(part); err == nil {
		have = info.Size()
	}
	if have >= f.size {
		return true, nil
	}
	body, start, err := from.open(ctx, f, have)
	if err != nil {
		return false, err
	}
	defer body.Close()
	out, err := os.OpenFile(part, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return false, unwritable(err)
	}
	defer out.Close()

	chunk := make([]byte, 256<<10)
	for at := start; at < f.size; {
		report(at)
		if err := ctx.Err(); err != nil {
			return false, err
		}
		n, err := body.Read(chunk[:min(int64(len(chunk)), f.size-at)])
		if _, err := out.WriteAt(chunk[:n], at); err != nil {
			return false, unwritable(err)
		}
		if at += int64(n); err != nil && at < f.size {
			return false, f.cutShort(from, at, err)
		}
	}
	// A stamp must not outlive the bytes in a power cut.
	if err := out.Sync(); err != nil {
		return false, unwritable(err)
	}
	return start > 0, nil
}

func (f file) cutShort(from source, at int64, err error) error {
	cause := fmt.Sprintf("%s from %s ended after %d of %d bytes", f, from, at, f.size)
	if errors.Is(err, io.EOF) { // the source thinks that it sent everything
		return fault.Failed(cause, tryElsewhere)
	}
	return fault.Failed(cause+": "+err.Error(), "run `mindful-harness meaning fetch` to carry on from there")
}

func (f file) isAt(path string) bool {
	opened, err := os.Open(path)
	if err != nil {
		return false
	}
	defer opened.Close()
	right, err := f.matches(opened)
	return right && err == nil
}

func (f file) writeStamp(path string) error {
	info, err := os.Stat(path)
	if err == nil {
		err = os.WriteFile(path+stampSuffix, []byte(f.stamp(info)), 0o644)
	}
	if err != nil {
		return unwritable(err)
	}
	return nil
}

const (
	huggingFace  = "https://huggingface.co"
	tryElsewhere = "try again, or give a mirror or a folder to `mindful-harness meaning fetch --from`"
)

// A source has the models' files. None is trusted: the pins decide.
type source interface {
	// open reads f from the offset if it can, and otherwise from 0. It says which.
	open(ctx context.Context, f file, offset int64) (body io.ReadCloser, start int64, err error)
	fmt.Stringer
}

func sourceAt(from string) (source, error) {
	if from != "" && !strings.Contains(from, "://") {
		if info, err := os.Stat(from); err != nil || !info.IsDir() {
			return nil, fault.NotFound(fmt.Sprintf("there is no folder %q", from), "give a folder that holds the models, or a mirror's URL")
		}
		return folderSource(from), nil
	}
	base, err := url.Parse(cmp.Or(from, os.Getenv("HF_ENDPOINT"), huggingFace))
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, fault.Invalid("the mirror is not an http or https address", "write --from or HF_ENDPOINT like "+huggingFace)
	}
	return hubSource{base: base, patience: 2 * time.Minute}, nil
}

// A folderSource is a copy of another machine's models folder, or has a folder named after each model.
type folderSource string

func (s folderSource) String() string { return string(s) }

func (s folderSource) open(_ context.Context, f file, offset int64) (io.ReadCloser, int64, error) {
	m := f.model
	for _, within := range []string{m.id(), m.name, filepath.Join(m.owner, m.name)} {
		opened, err := os.Open(filepath.Join(string(s), within, f.name))
		if errors.Is(err, os.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, 0, fault.Failed(fmt.Sprintf("%s cannot be read: %v", f, err), "check its permissions")
		}
		start, _ := opened.Seek(offset, io.SeekStart) // 0 if it cannot
		return opened, start, nil
	}
	return nil, 0, fault.NotFound(fmt.Sprintf("%s has no %s", s, filepath.Join(m.name, f.name)),
		fmt.Sprintf("put it there from %s/%s/%s/tree/%s", huggingFace, m.owner, m.name, m.revision))
}

// A hubSource is Hugging Face, or a server with the same paths.
type hubSource struct {
	base     *url.URL
	patience time.Duration // with a server that sends nothing
}

// String leaves out the rest of the address, which may hold a password.
func (s hubSource) String() string { return s.base.Host }

var errStalled = errors.New("the server stopped sending")

func (s hubSource) open(ctx context.Context, f file, offset int64) (io.ReadCloser, int64, error) {
	address := s.base.JoinPath(f.model.owner, f.model.name, "resolve", f.model.revision, f.name)
	ctx, cancel := context.WithCancelCause(ctx)
	body := &watchedBody{patience: s.patience, cancel: cancel, timer: time.AfterFunc(s.patience, func() { cancel(errStalled) })}
	response, err := get(ctx, address, offset) //nolint:bodyclose // closed through body
	if err != nil {
		body.stop()
		return nil, 0, fault.Failed(fmt.Sprintf("%s cannot be reached: %v", s, err), tryElsewhere)
	}
	body.ReadCloser = response.Body
	switch response.StatusCode {
	case http.StatusOK:
		return body, 0, nil
	case http.StatusPartialContent:
		return body, offset, nil
	}
	body.Close()
	return nil, 0, fault.Failed(fmt.Sprintf("%s answered %d %s for %s", s, response.StatusCode, http.StatusText(response.StatusCode), f), tryElsewhere)
}

func get(ctx context.Context, address *url.URL, offset int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err // without the address
	}
	return response, err
}

// A watchedBody gives up when nothing has come for a while. A limit on the whole would fail slow lines.
type watchedBody struct {
	io.ReadCloser
	patience time.Duration
	timer    *time.Timer
	cancel   context.CancelCauseFunc
}

func (b *watchedBody) Read(into []byte) (int, error) {
	b.timer.Reset(b.patience)
	return b.ReadCloser.Read(into)
}

func (b *watchedBody) Close() error {
	defer b.stop()
	return b.ReadCloser.Close()
}

func (b *watchedBody) stop() {
	b.timer.Stop()
	b.cancel(nil)
}
