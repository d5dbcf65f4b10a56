package notify

import (
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/wneessen/go-mail"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
)

var now = time.Date(2026, 12, 7, 9, 0, 0, 0, time.UTC)

// received sends m to a server on loopback, and returns what arrived.
func received(t *testing.T, c Channel, m Message) (header http.Header, body []byte) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		header = r.Header
		body, _ = io.ReadAll(r.Body)
	}))
	c.Target = server.URL + "/topic"
	err := c.Send(t.Context(), m)
	if server.Close(); err != nil {
		t.Fatal(err)
	}
	return header, body
}

func TestChatTextMentionsNobodyAndLinksNowhere(t *testing.T) {
	live := []string{"<!channel>", "<@U123>", "@here", "x@everyone", "@@bo", "@ALL", "_@bo", "https://a.example", "www.a.example", "![x](//a.example)"}
	_, body := received(t, Channel{Kind: Webhook}, Message{Title: "@channel", Body: strings.Join(live, " ") + " ana@example.org"})
	var payload struct{ Text string }
	if err := json.Unmarshal(body, &payload); err != nil {
		t.Fatal(err)
	}
	for _, word := range append(live, "@channel", "@bo", "<") {
		if strings.Contains(payload.Text, word) {
			t.Errorf("%q is live in %q", word, payload.Text)
		}
	}
	if !strings.Contains(payload.Text, "ana@example.org") {
		t.Errorf("the address is spoilt in %q", payload.Text)
	}
}

func TestNtfyGetsOneTitleAndATextThatFits(t *testing.T) {
	t.Setenv("TOKEN", "tk_1")
	header, body := received(t, Channel{Kind: Ntfy, Password: credential.Ref{Env: "TOKEN"}},
		Message{Title: "Gebühr\r\nClick: x =?utf-8?q?=0A?=", Body: strings.Repeat("手数料が上がる\n", 400) + item.Signoff})
	title, err := new(mime.WordDecoder).DecodeHeader(header.Get("Title"))
	if err != nil || !strings.HasPrefix(title, "Gebühr Click: x") || strings.Contains(title, "=?") || header.Get("Click") != "" {
		t.Errorf("title %q in %v (%v)", title, header, err)
	}
	if len(body) >= 4096 || len(body) < 4000 || !utf8.Valid(body) || !strings.HasSuffix(string(body), item.Signoff) {
		t.Errorf("the body has %d bytes: %q", len(body), body)
	}
	if got := header.Get("Authorization"); got != "Bearer tk_1" {
		t.Errorf("authorised as %q", got)
	}
}

func TestFailuresKeepTheSecretAndSetTheWait(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/s3cret/moved":
			http.Redirect(w, r, "/s3cret/followed", http.StatusTemporaryRedirect)
		case "/s3cret/followed":
			t.Error("a redirect was followed")
		case "/s3cret/garbled":
			conn, _, _ := http.NewResponseController(w).Hijack()
			_, _ = io.WriteString(conn, "POST /s3cret HTTP/1.1\r\n\r\n")
			_ = conn.Close()
		default:
			w.Header().Set("Retry-After", r.FormValue("after"))
			http.Error(w, r.URL.Path, http.StatusTooManyRequests)
		}
	}))
	defer server.Close()
	for path, wait := range map[string]time.Duration{
		"/moved": firstRetry, "/garbled": firstRetry, "?after=soon": firstRetry, "?after=2": 2 * time.Second, "?after=900": 15 * time.Minute,
		"?after=Mon,+07+Dec+2026+11:00:00+GMT": 2 * time.Hour, "?after=99999999999999": longestWait,
	} {
		c := Channel{Kind: Webhook, Target: server.URL + "/s3cret" + path}
		err := c.Send(t.Context(), Message{Date: now})
		if err == nil || strings.Contains(err.Error()+c.Shown(), "s3cret") {
			t.Fatalf("%s: %v", path, err)
		}
		var l Ledger
		if l.Failed(now, err); l.Free(now.Add(wait-1)) || !l.Free(now.Add(wait)) {
			t.Errorf("%s: waits %v, want %v", path, l.RetryAt.Sub(now), wait)
		}
	}
}

func TestDesktopTextIsData(t *testing.T) {
	m := Message{Title: "--icon=x", Body: `<b>"x"</b> \074 & y`}
	args, _ := desktopCommand("linux", m)
	if want := []string{"--", m.Title, `&lt;b&gt;"x"&lt;/b&gt; \\074 &amp; y`}; !slices.Equal(args[2:], want) {
		t.Errorf("got %q, want %q", args[2:], want)
	}
	for _, system := range []string{"darwin", "windows"} {
		args, env := desktopCommand(system, m)
		if empty, _ := desktopCommand(system, Message{}); !slices.Equal(args, empty) || !slices.Contains(env, "MINDFUL_BODY="+m.Body) {
			t.Errorf("%s: %q with %q", system, args, env)
		}
	}
}

func TestOnlyLoopbackMailMayGoUnencrypted(t *testing.T) {
	for host, must := range map[string]bool{"127.0.0.1": false, "::1": false, "localhost": false, "localhost.example.org": true, "192.0.2.1": true} {
		if got := encryptionFor(host) == mail.TLSMandatory; got != must {
			t.Errorf("%s: encryption required is %v", host, got)
		}
	}
}

func TestTeamsGetsACard(t *testing.T) {
	body, err := chatPayload(Message{Title: "Fees", Body: "See [here](https://a.example)"}, "prod-1.westus.logic.azure.com")
	card := gjson.GetBytes(body, "attachments.0.content")
	if err != nil || card.Get("type").Str != "AdaptiveCard" || card.Get("body.1.inlines.0.text").Str != "See [here](https[:]//a.example)" {
		t.Errorf("sent %s, %v", body, err)
	}
}
