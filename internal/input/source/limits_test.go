package source

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestTenRedirectsAreFollowed(t *testing.T) {
	address := func(left int) string { return fmt.Sprint("https://a.example/", left) }
	web := &fakeWeb{pages: map[string]string{address(0): quarryFeed}}
	for left := range 11 {
		web.pages[address(left+1)] = "302 " + address(left)
	}
	newFetchTrial(t, Spec{Kind: Feed, Location: address(10)}, web).gives(1)
	_ = newFetchTrial(t, Spec{Kind: Feed, Location: address(11)}, web).fails("more than 10")
}

func TestRetryAfterIsObeyedUpToADay(t *testing.T) {
	for asked, want := range map[string]time.Duration{"86399": 24*time.Hour - time.Second, "86401": 24 * time.Hour} {
		if got := retryAfter(http.Header{"Retry-After": {asked}}, fetchNow); got != want {
			t.Errorf("%s: got %v", asked, got)
		}
	}
}

// slowFeed is the program's own transport, joined by a pipe to a server that pauses before its header and before its body.
func slowFeed(t *testing.T, address string, header, body time.Duration) http.RoundTripper {
	made, err := (&fetcher{}).transport(httptest.NewRequest(http.MethodGet, address, nil), &dialGuard{})
	if err != nil {
		t.Fatal(err)
	}
	transport := made.(*http.Transport)
	transport.Proxy = nil
	transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		go func() {
			defer far.Close()
			_, _ = http.ReadRequest(bufio.NewReader(far))
			time.Sleep(header)
			_, _ = io.WriteString(far, "HTTP/1.1 200 OK\r\n\r\n")
			time.Sleep(body)
			_, _ = io.WriteString(far, quarryFeed)
		}()
		return near, nil
	}
	return transport
}

func TestTheTimeLimitsOfAFetch(t *testing.T) {
	const address = "http://a.example/"
	for pauses, inTime := range map[[2]time.Duration]bool{{19, 0}: true, {21, 0}: false, {19, 40}: true, {19, 42}: false} {
		synctest.Test(t, func(t *testing.T) {
			f := newFetchTrial(t, Spec{Kind: Feed, Location: address}, slowFeed(t, address, pauses[0]*time.Second, pauses[1]*time.Second))
			if inTime {
				f.gives(1)
			} else {
				_ = f.fails("timed out")
			}
			time.Sleep(time.Minute) // for the server to end
		})
	}
}

func TestAMailServerMayBeSilentForHalfAMinute(t *testing.T) {
	for silence, want := range map[time.Duration]error{29 * time.Second: nil, 31 * time.Second: os.ErrDeadlineExceeded} {
		synctest.Test(t, func(t *testing.T) {
			near, far := net.Pipe()
			time.AfterFunc(silence, func() { _, _ = far.Write([]byte("*")) })
			conn := &patientConn{Conn: near, patience: openIMAP(Spec{}, Surroundings{}).(*imapReader).patience}
			err := conn.await(func() error {
				_, err := conn.Read(make([]byte, 1))
				return err
			})
			if !errors.Is(err, want) {
				t.Errorf("%v: got %v", silence, err)
			}
		})
	}
}
