package remote

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
)

const token = "mht_invented"

func clientOf(t *testing.T, address string) *Client {
	c, err := New(address, token, "")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func answerJSON(w http.ResponseWriter, text string) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, text)
	_ = http.NewResponseController(w).Flush()
}

func saysOnce(t *testing.T, err error, phrase string) {
	t.Helper()
	if line := fmt.Sprint(err); !strings.Contains(line, phrase) || !strings.Contains(line, "; ") || strings.ContainsAny(line, "\n\x1b") || strings.Contains(line, token) {
		t.Errorf("got %q, want one line with a remedy and %q", line, phrase)
	}
}

func TestAddresses(t *testing.T) {
	for given, want := range map[string]string{
		"https://minds.example/": "https://minds.example", "HTTPS://minds.example:8443/team/": "https://minds.example:8443/team",
		"http://localhost:7463": "http://localhost:7463", "http://[::1]:1": "http://[::1]:1", "http://127.0.0.2": "http://127.0.0.2",
	} {
		if got, err := Address(given); err != nil || got.String() != want {
			t.Errorf("%s: %v, %v", given, got, err)
		}
	}
	for given, phrase := range map[string]string{
		"http://minds.example": "unprotected", "http://192.0.2.1": "unprotected", "http://localhost.example": "unprotected",
		"https://ana:" + token + "@minds.example": "takes no name", "https://minds.example/?token=" + token: "takes no name",
		"https:/minds.example": "cannot be read", "https://": "cannot be read", "https://minds.example:" + token: "cannot be read",
	} {
		_, err := Address(given)
		saysOnce(t, err, phrase)
	}
}

func TestEachTroubleIsOneLineAndNothingIsSentTwice(t *testing.T) {
	refuses := func(status int, cause string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { gate.Refuse(w, status, cause, "mend it") }
	}
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	for _, tt := range []struct {
		phrase string
		answer http.HandlerFunc
	}{
		{"wrong or revoked", refuses(401, "no")},
		{"role [2Jtoo low", refuses(403, "role \x1b[2Jtoo\nlow")},
		{"takes no commands", refuses(404, "no")},
		{"too large", status(413)},
		{"is down (HTTP 502)", status(502)},
		{"not answer as a Mindful Harness server (HTTP 404)", http.NotFound},
		{"not answer as a Mindful Harness server (HTTP 200)", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") }},
		{"not answer as a Mindful Harness server (other JSON)", func(w http.ResponseWriter, _ *http.Request) { answerJSON(w, `{"ok":true}`) }},
		{"follows no redirect", func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		}},
		{"stopped answering", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		{"stopped answering", func(w http.ResponseWriter, _ *http.Request) { answerJSON(w, `{"output":[{"stdout":"aGk="}`) }},
	} {
		var calls atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			calls.Add(1)
			tt.answer(w, r)
		}))
		_, err := clientOf(t, server.URL).Run(t.Context(), Command{}, io.Discard, io.Discard)
		server.Close()
		if saysOnce(t, err, tt.phrase); calls.Load() != 1 {
			t.Errorf("%s: it was sent %d times", tt.phrase, calls.Load())
		}
	}
}

func TestASilentServerIsGivenUpOn(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		answerJSON(w, `{"output":[ `)
		<-r.Context().Done()
	}))
	defer server.Close()
	c := clientOf(t, server.URL)
	c.silence = 300 * time.Millisecond
	_, err := c.Run(t.Context(), Command{}, io.Discard, io.Discard)
	saysOnce(t, err, "the server at "+server.URL)
}

func TestCertificatesAndSchemes(t *testing.T) {
	secure, open := httptest.NewUnstartedServer(http.NotFoundHandler()), httptest.NewServer(http.NotFoundHandler())
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	defer open.Close()
	for address, phrase := range map[string]string{
		secure.URL: "cannot be trusted", strings.Replace(open.URL, "http", "https", 1): "does not speak https",
	} {
		_, err := clientOf(t, address).Run(t.Context(), Command{}, io.Discard, io.Discard)
		saysOnce(t, err, phrase)
	}
}

func TestA429IsWaitedOutOnlySoOften(t *testing.T) {
	for _, tt := range []struct {
		refusals, retryAfter, waits int
		done                        bool
	}{{2, 3, 2, true}, {99, 3, mostWaits, false}, {1, 3600, 0, false}} {
		var calls atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if w.Header().Set("Retry-After", fmt.Sprint(tt.retryAfter)); int(calls.Add(1)) <= tt.refusals || r.URL.Path != "/team/api/v1/commands" {
				gate.Refuse(w, http.StatusTooManyRequests, "too many", "wait")
				return
			}
			answerJSON(w, `{"output":[ {"stdout":"aGk="} ],"outcome":{"status":0}}`)
		}))
		c, waited := clientOf(t, server.URL+"/team/"), []time.Duration{}
		c.after = func(wait time.Duration) <-chan time.Time {
			waited = append(waited, wait)
			return time.After(0)
		}
		var out bytes.Buffer
		_, err := c.Run(t.Context(), Command{}, &out, io.Discard)
		server.Close()
		if (err == nil) != tt.done || (out.String() == "hi") != tt.done || !slices.Equal(waited, slices.Repeat([]time.Duration{3 * time.Second}, tt.waits)) {
			t.Errorf("%+v: printed %q after %v: %v", tt, &out, waited, err)
		}
	}
}

func TestATerminalGetsOnlyTextAndOurColours(t *testing.T) {
	const sent = "\x1b[1mcafé\x1b[0m\x1b[2J\x1b]0;title\a\r\u202e\x1b[8m\u009b\n\tend"
	for colour, want := range map[bool]string{true: "\x1b[1mcafé\x1b[0m[2J]0;title[8m\n\tend", false: "[1mcafé[0m[2J]0;title[8m\n\tend"} {
		var out bytes.Buffer
		terminal := &Terminal{To: &out, Colour: colour}
		for _, b := range []byte(sent) {
			_, _ = terminal.Write([]byte{b})
		}
		if err := terminal.Flush(); err != nil || out.String() != want {
			t.Errorf("got %q, want %q", &out, want)
		}
	}
}

func TestTheSendersZone(t *testing.T) {
	home := time.Date(2026, 7, 1, 12, 0, 0, 0, time.UTC)
	for where, want := range map[Where]string{
		{}: "+00:00", {"America/New_York", -5 * 3600}: "-04:00", {"Nowhere/Known", 19800}: "+05:30", {"../zone", 3600}: "+01:00", {"Local", 1 << 30}: "+18:00",
	} {
		zone := where.Location(home)
		if got := home.In(zone).Format("-07:00"); got != want || zone != where.Location(home) {
			t.Errorf("%+v gave %s, want %s and the same zone each time", where, got, want)
		}
	}
}
