package remote

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A mockServer opens no socket.
type mockServer func(*http.Request) (*http.Response, error)

func (m mockServer) RoundTrip(r *http.Request) (*http.Response, error) { return m(r) }

// runAgainst sends a command to a server that does something first, and then succeeds unless that has answered.
func runAgainst(t *testing.T, command Command, first func(*httptest.ResponseRecorder, *http.Request)) error {
	c := clientOf(t, "https://minds.example")
	c.http.Transport = mockServer(func(r *http.Request) (*http.Response, error) {
		w := httptest.NewRecorder()
		first(w, r)
		answerJSON(w, `{"output":[],"outcome":{"status":0}}`)
		return w.Result(), r.Context().Err()
	})
	_, err := c.Run(t.Context(), command, io.Discard, io.Discard)
	return err
}

func TestACommandHasJustUnder12MiBOfInput(t *testing.T) {
	for size, fits := range map[int]bool{12<<20 - 1<<10: true, 12 << 20: false} {
		err := runAgainst(t, Command{Stdin: make([]byte, size)}, func(*httptest.ResponseRecorder, *http.Request) {})
		if fits && err != nil || !fits && fault.CodeOf(err) != fault.CodeTooLarge {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}

func TestTheLimitsOfWaiting(t *testing.T) {
	for _, c := range []struct {
		silence         time.Duration
		refusals, asked int
		done            bool
	}{
		{silence: 59 * time.Second, done: true}, {silence: 61 * time.Second},
		{refusals: 5, asked: 60, done: true}, {refusals: 6, asked: 60}, {refusals: 1, asked: 61},
	} {
		synctest.Test(t, func(t *testing.T) {
			left := c.refusals
			err := runAgainst(t, Command{}, func(w *httptest.ResponseRecorder, _ *http.Request) {
				time.Sleep(c.silence)
				if left--; left >= 0 {
					w.Header().Set("Retry-After", fmt.Sprint(c.asked))
					w.WriteHeader(http.StatusTooManyRequests)
				}
			})
			if (err == nil) != c.done {
				t.Errorf("%+v: %v", c, err)
			}
		})
	}
}
