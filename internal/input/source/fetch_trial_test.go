package source

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
)

const (
	quarryFeed     = `<rss version="2.0"><channel><title>Quarry news</title><item><guid>1</guid><title>Open</title></item></channel></rss>`
	quarryCalendar = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nSUMMARY:Blast\nDTSTART:20270305T100000Z\nEND:VEVENT\nEND:VCALENDAR\n"
)

var fetchNow = time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)

// A fetchTrial reads one source again and again, as the app does.
type fetchTrial struct {
	*testing.T
	Reader
	cursor json.RawMessage

	// What the last read gave.
	items []item.Item
	moved string
	whole bool
}

func newFetchTrial(t *testing.T, s Spec, transport http.RoundTripper) *fetchTrial {
	t.Helper()
	s, err := Settle(s)
	if err != nil {
		t.Fatal(err)
	}
	r, _ := Open(s, Surroundings{Now: func() time.Time { return fetchNow }, Transport: transport})
	return &fetchTrial{T: t, Reader: r}
}

func feedTrial(t *testing.T, address string) *fetchTrial {
	t.Helper()
	return newFetchTrial(t, Spec{Kind: Feed, Location: address}, nil)
}

func loggingIn(t *testing.T, s Spec, password string) Spec {
	t.Setenv("TRIAL_PASSWORD", password)
	s.User, s.Password = "ana", credential.Ref{Env: "TRIAL_PASSWORD"}
	return s
}

func (f *fetchTrial) read() error {
	f.items, f.moved, f.whole = nil, "", false
	return f.Read(f.Context(), f.cursor, func(s Step) bool {
		if s.Part != nil {
			r := s.Part.Parse()
			if f.items = append(f.items, r.Items...); r.Err != nil {
				f.Error(r.Err)
			}
		}
		if s.Cursor != nil {
			f.cursor = s.Cursor
		}
		f.moved, f.whole = f.moved+s.Moved, f.whole || s.Whole
		return true
	})
}

func (f *fetchTrial) gives(n int) {
	f.Helper()
	if err := f.read(); err != nil || len(f.items) != n {
		f.Fatalf("got %d items and %v, want %d", len(f.items), err, n)
	}
}

func (f *fetchTrial) fails(want string) error {
	f.Helper()
	err := f.read()
	if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "; ") || f.moved != "" || f.whole {
		f.Fatalf("got %v (moved %q, whole %v), want %q and a remedy", err, f.moved, f.whole, want)
	}
	return err
}

func loopbackSite(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func answering(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

// A fakeWeb opens no socket. It gives each address a body, or a redirect such as "301 https://…".
type fakeWeb struct {
	pages map[string]string
	asked []*http.Request
}

func (f *fakeWeb) RoundTrip(r *http.Request) (*http.Response, error) {
	f.asked = append(f.asked, r)
	w, status, target := httptest.NewRecorder(), 0, ""
	page, found := f.pages[r.URL.String()]
	if _, err := fmt.Sscan(page, &status, &target); err == nil {
		w.Header().Set("Location", target)
		w.WriteHeader(status)
	} else if !found {
		w.WriteHeader(http.StatusNotFound)
	}
	_, _ = w.WriteString(page)
	return w.Result(), nil
}
