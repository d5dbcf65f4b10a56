package meaning

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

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
