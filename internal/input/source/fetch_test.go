package source

import (
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestValidatorsAreSentBackVerbatim(t *testing.T) {
	const tag, modified = "W/\"caf\xe9\"", "Monday, 01-Mar-27 08:00:00 GMT"
	var unchanged atomic.Int32
	f := feedTrial(t, loopbackSite(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("If-None-Match") == tag && r.Header.Get("If-Modified-Since") == modified && r.UserAgent() == fetchAgent {
			unchanged.Add(1)
			w.WriteHeader(http.StatusNotModified)
			return
		}
		w.Header().Set("ETag", tag)
		w.Header().Set("Last-Modified", modified)
		fmt.Fprint(w, quarryFeed)
	}))
	f.gives(1)
	f.gives(0)
	if f.gives(0); unchanged.Load() != 2 {
		t.Errorf("%d requests were conditional, want 2", unchanged.Load())
	}
}

func TestOnlyALastingRedirectToAFeedIsAMove(t *testing.T) {
	const a, b, c, plain = "https://a.example/", "https://b.example/", "https://c.example/", "http://c.example/"
	for _, tc := range []struct{ fromA, fromB, moved, failure string }{
		{fromA: "301 " + b, fromB: "308 " + c, moved: c},
		{fromA: "301 " + b, fromB: "302 " + c},
		{fromA: "307 " + b, fromB: "301 " + c},
		{fromA: "301 " + plain},
		{fromA: "301 " + b, fromB: "<html>For sale</html>", failure: "web page"},
		{fromA: "301 " + b, fromB: "301 " + a, failure: "more than 10"},
		{fromA: "301 file:///feed.xml", failure: "not an http"},
		{fromA: "302 http://127.0.0.1/", failure: "private address"},
		{fromA: "302 " + b, fromB: "302 http://[::ffff:10.0.0.1]/", failure: "private address"},
		{fromA: "302 http://app.LOCALHOST./", failure: "private address"},
	} {
		t.Run(tc.fromA+tc.fromB, func(t *testing.T) {
			web := &fakeWeb{pages: map[string]string{a: tc.fromA, b: tc.fromB, c: quarryFeed, plain: quarryFeed}}
			f := newFetchTrial(t, Spec{Kind: Feed, Location: a}, web)
			if tc.failure != "" {
				_ = f.fails(tc.failure)
			} else if f.gives(1); f.moved != tc.moved {
				t.Errorf("moved to %q, want %q", f.moved, tc.moved)
			}
			for _, r := range web.asked {
				if !strings.HasSuffix(r.URL.Host, ".example") {
					t.Errorf("%s was asked", r.URL)
				}
			}
		})
	}
}

// The guard is only shown these addresses: nothing is dialled.
func TestANameThatResolvesInwardIsRefused(t *testing.T) {
	for address, private := range map[string]bool{
		"127.0.0.1:80": true, "[::1]:80": true, "0.0.0.0:80": true, "192.168.1.1:80": true, "169.254.1.1:80": true,
		"100.64.0.1:80": true, "[fd00::1]:80": true, "[fe80::1%eth0]:80": true, "93.184.215.14:443": false, "[2606:2800::1]:443": false,
	} {
		if err := (&dialGuard{refusal: errInward}).check("tcp", address, nil); errors.Is(err, errInward) != private {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestAPasswordStaysWithItsServer(t *testing.T) {
	const home = "https://a.example/feed"
	for target, follows := range map[string]bool{
		"https://a.example/new": true, "https://cdn.a.example/": false, "https://a.example:8443/": false, "http://a.example/": false,
	} {
		web := &fakeWeb{pages: map[string]string{home: "301 " + target, target: quarryFeed}}
		f := newFetchTrial(t, loggingIn(t, Spec{Kind: Feed, Location: home}, "sesame"), web)
		f.gives(1)
		_, first, _ := web.asked[0].BasicAuth()
		if _, _, sent := web.asked[1].BasicAuth(); first != "sesame" || sent != follows || (f.moved != "") != follows {
			t.Errorf("%s: password %q, sent on %v, moved to %q", target, first, sent, f.moved)
		}
	}
	bearer, web := loggingIn(t, Spec{Kind: Feed, Location: home, OAuth: true}, "sesame"), &fakeWeb{pages: map[string]string{home: quarryFeed}}
	if newFetchTrial(t, bearer, web).gives(1); web.asked[0].Header.Get("Authorization") != "Bearer sesame" {
		t.Errorf("sent %v", web.asked[0].Header)
	}
}

func TestAStatusSaysWhenToComeBack(t *testing.T) {
	for _, tc := range []struct {
		status int
		after  string
		want   Delay
	}{
		{410, "", Delay{Gone: true}}, {429, "120", Delay{For: 2 * time.Minute}}, {429, "99999999999999999999999", Delay{For: 24 * time.Hour}},
		{503, fetchNow.Add(time.Hour).Format(http.TimeFormat), Delay{For: time.Hour}},
		{429, "-5", Delay{}}, {503, "soon", Delay{}}, {404, "120", Delay{}}, {304, "", Delay{}},
	} {
		err := feedTrial(t, loopbackSite(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header()["Date"], w.Header()["Retry-After"] = nil, []string{tc.after}
			w.WriteHeader(tc.status)
		})+"/feed?token=sesame").fails(fmt.Sprint("HTTP ", tc.status))
		if got, _ := errors.AsType[Delay](err); got.For != tc.want.For || got.Gone != tc.want.Gone || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%d %q: %v, for %v, gone %v", tc.status, tc.after, err, got.For, got.Gone)
		}
	}
}

func TestASlowServerTimesOut(t *testing.T) {
	for _, begins := range []bool{false, true} {
		f := feedTrial(t, loopbackSite(t, func(w http.ResponseWriter, r *http.Request) {
			if begins {
				fmt.Fprint(w, "<rss>")
				w.(http.Flusher).Flush()
			}
			<-r.Context().Done()
		}))
		hurried := f.Reader.(feedReader)
		hurried.patience = 50 * time.Millisecond
		f.Reader = hurried
		_ = f.fails("timed out")
	}
}

func TestAnEndlessBodyStopsAtTheLimit(t *testing.T) {
	spaces := bytes.Repeat([]byte(" "), 1<<20)
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	_, _ = z.Write(spaces)
	_ = z.Close()
	for _, tc := range []struct {
		encoding string
		piece    []byte
		pieces   int
	}{{"identity", spaces, 1 << 30}, {"gzip", packed.Bytes(), 1 << 30}, {"identity", packed.Bytes(), 1000}} {
		_ = feedTrial(t, loopbackSite(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", tc.encoding)
			for range tc.pieces {
				if _, err := w.Write(tc.piece); err != nil {
					return
				}
			}
		})).fails("64 MiB")
	}
}

func TestACertificateMustBeTrusted(t *testing.T) {
	server := httptest.NewUnstartedServer(answering(quarryFeed))
	server.Config.ErrorLog, server.EnableHTTP2 = log.New(io.Discard, "", 0), true
	server.StartTLS()
	defer server.Close()
	_ = feedTrial(t, server.URL).fails("--ca-file")
	path := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	newFetchTrial(t, Spec{Kind: Feed, Location: server.URL, CAFile: path}, nil).gives(1)
}
