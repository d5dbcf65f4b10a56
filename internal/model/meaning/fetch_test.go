package meaning

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// A hub serves an invented set on loopback.
type hub struct {
	*httptest.Server
	set     Set
	folder  string
	content map[string][]byte // by file name

	mu      sync.Mutex
	ranges  []string         // of each request for weights
	weights http.HandlerFunc // answers the next of those, once
}

const weightsSize = 1 << 20

func newHub(t *testing.T) *hub {
	h := &hub{folder: t.TempDir(), content: map[string][]byte{
		"config.json": []byte("{}"), "tokenizer.json": []byte("[]"), "model.safetensors": bytes.Repeat([]byte("weights!"), weightsSize/8),
	}}
	pinned := func(name string) pin {
		return pin{int64(len(h.content[name])), fmt.Sprintf("%x", sha256.Sum256(h.content[name]))}
	}
	invented := func(name string) model {
		return model{"someone", name, "0123456789", pinned("config.json"), pinned("tokenizer.json"), pinned("model.safetensors")}
	}
	h.set = Set{Name: "invented", embedder: invented("embedder"), judge: invented("judge")}
	h.Server = httptest.NewServer(h)
	t.Cleanup(h.Close)
	t.Setenv(FolderVariable, h.folder)
	t.Setenv("HF_ENDPOINT", h.URL)
	return h
}

func (h *hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if ok, _ := path.Match("/someone/*/resolve/0123456789/*", r.URL.Path); !ok {
		http.NotFound(w, r)
		return
	}
	var special http.HandlerFunc
	if path.Base(r.URL.Path) == "model.safetensors" {
		h.mu.Lock()
		h.ranges, special, h.weights = append(h.ranges, r.Header.Get("Range")), h.weights, nil
		h.mu.Unlock()
	}
	if special != nil {
		special(w, r)
		return
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(h.content[path.Base(r.URL.Path)]))
}

func (h *hub) next(weights http.HandlerFunc) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.weights = weights
}

func (h *hub) wantRanges(t *testing.T, want ...string) {
	t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if fmt.Sprintf("%q", h.ranges) != fmt.Sprintf("%q", want) {
		t.Errorf("the weights were asked for with the ranges %q, want %q", h.ranges, want)
	}
}

func (h *hub) sendSome(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", fmt.Sprint(weightsSize))
	_, _ = w.Write(h.content["model.safetensors"][:1000])
	w.(http.Flusher).Flush()
}

func (h *hub) sendSomeAndHang(w http.ResponseWriter, r *http.Request) {
	h.sendSome(w, r)
	<-r.Context().Done()
}

func (h *hub) mustFetch(t *testing.T, from string) {
	t.Helper()
	if err := errors.Join(h.set.Fetch(t.Context(), from, nil), h.set.Verify()); err != nil || !h.set.Installed() {
		t.Errorf("the set is not installed: %v", err)
	}
}

func (h *hub) weightsPath() string { return h.set.embedder.weightsFile().pathIn(h.folder) }

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFetchReportsProgressAndRemoveUndoesIt(t *testing.T) {
	h := newHub(t)
	var last int64
	must(t, h.set.Fetch(t.Context(), "", func(done, total int64) {
		if done < last || total != h.set.Size() {
			t.Errorf("%d of %d came after %d", done, total, last)
		}
		last = done
	}))
	if last != h.set.Size() || !h.set.Installed() {
		t.Errorf("it ended at %d bytes", last)
	}
	if freed, err := h.set.Remove(t.Context()); err != nil || freed != last || h.set.Installed() {
		t.Errorf("removed %d bytes: %v", freed, err)
	}
	_, err := Open(h.set).Embed(t.Context(), []string{"a text"})
	wantError(t, err, "has not been downloaded")
}

func TestABadDownloadIsNotInstalledAndTheNextMendsIt(t *testing.T) {
	send := func(size int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, size)) }
	}
	for name, c := range map[string]struct {
		weights http.HandlerFunc
		want    string
	}{
		"altered":  {send(weightsSize), "wrong checksum"},
		"too long": {send(2 * weightsSize), "wrong checksum"},
		"short":    {send(10), "ended after 10 of"},
		"missing":  {http.NotFound, "answered 404"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t)
			h.next(c.weights)
			wantError(t, h.set.Fetch(t.Context(), h.URL, nil), c.want)
			if _, err := os.Stat(h.weightsPath()); err == nil || h.set.Installed() {
				t.Error("the file was kept")
			}
			h.mustFetch(t, h.URL)
		})
	}
}

func TestABrokenDownloadCarriesOn(t *testing.T) {
	h := newHub(t)
	h.next(h.sendSome)
	wantError(t, h.set.Fetch(t.Context(), "", nil), "to carry on from there")
	h.mustFetch(t, "")
	h.wantRanges(t, "", "bytes=1000-", "")
}

func TestAnInterruptedDownloadCarriesOnEvenIfTheServerCannot(t *testing.T) {
	h := newHub(t)
	h.next(h.sendSomeAndHang)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := h.set.Fetch(ctx, "", func(done, _ int64) {
		if done > 1000 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	h.next(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(h.content["model.safetensors"]) })
	h.mustFetch(t, "")
	h.wantRanges(t, "", "bytes=1000-", "")
}

func TestASilentServerIsGivenUp(t *testing.T) {
	h := newHub(t)
	h.next(h.sendSomeAndHang)
	base, err := url.Parse(h.URL)
	must(t, err)
	body, _, err := hubSource{base, time.Millisecond}.open(t.Context(), h.set.judge.weightsFile(), 0)
	if err == nil {
		defer body.Close()
		_, err = io.ReadAll(body)
	}
	wantError(t, err, errStalled.Error())
}

func TestFetchesAtOnceDownloadOnce(t *testing.T) {
	h := newHub(t)
	var fetches sync.WaitGroup
	for range 3 {
		fetches.Go(func() { h.mustFetch(t, "") })
	}
	fetches.Wait()
	h.wantRanges(t, "", "")
}

func TestFetchFromAnotherMachinesFolder(t *testing.T) {
	h := newHub(t)
	h.mustFetch(t, "")
	h.Close()
	t.Setenv(FolderVariable, t.TempDir())
	wantError(t, h.set.Fetch(t.Context(), t.TempDir(), nil), "has no "+filepath.Join("embedder", "config.json"))
	h.mustFetch(t, h.folder)
}

func TestAMirrorsPasswordIsNotRepeated(t *testing.T) {
	h := newHub(t)
	h.Close()
	err := h.set.Fetch(t.Context(), strings.Replace(h.URL, "//", "//sesame:sesame@", 1), nil)
	if wantError(t, err, "cannot be reached"); strings.Contains(fmt.Sprint(err), "sesame") {
		t.Error(err)
	}
}

func TestAFileDamagedLaterIsRefusedAndReplaced(t *testing.T) {
	for _, size := range []int{weightsSize, 10} {
		h := newHub(t)
		h.mustFetch(t, "")
		must(t, os.WriteFile(h.weightsPath(), make([]byte, size), 0o644))
		must(t, os.Chtimes(h.weightsPath(), time.Time{}, time.Now().Add(time.Hour))) // the clock may not have ticked
		_, err := Open(h.set).Embed(t.Context(), []string{"a text"})
		wantError(t, err, "cut short or altered")
		h.mustFetch(t, "")
	}
}

func TestAFileThatWasOnlyTouchedIsStillGood(t *testing.T) {
	h := newHub(t)
	h.mustFetch(t, "")
	must(t, os.Chtimes(h.weightsPath(), time.Time{}, time.Now().Add(time.Hour)))
	must(t, h.set.Verify())
}

func TestPinnedFilesThatAreNoModelGiveAnError(t *testing.T) {
	h := newHub(t)
	h.mustFetch(t, "")
	if _, err := Open(h.set).Entail(t.Context(), []Pair{{}}); err == nil {
		t.Error("they loaded")
	}
}
