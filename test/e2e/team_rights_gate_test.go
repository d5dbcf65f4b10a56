//go:build slow && unix

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
	"github.com/mindful-harness/mindful-harness/internal/testkit/browsertest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

func TestAHolderCannotTurnTheServerOnItself(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, s *site) {
		ours := s.ours()
		defer s.serve()()
		const secret = "the vault code is 4711"
		file, ran := s.write("secret.txt", []byte(secret)), filepath.Join(s.dir, "ran")
		loopback := strings.Replace(s.inward, "feeds.example.org", "127.0.0.1", 1)
		list := s.write("feeds.opml", []byte(`<opml><body><outline text="`+secret+`" xmlUrl="`+s.inward+`/listed"/></body></opml>`))
		before := contents(t, ours)
		for _, token := range []string{ours.tokens[app.Member], ours.tokens[app.Admin]} {
			const claim = `"key":"k","value":"v","alternatives":["a","b"],`
			for _, rule := range []string{fmt.Sprintf(`"if_lacks":["%s:4711"]`, file), `"if_changed":["*.txt"]`} {
				s.api(t, token, "POST /entries", `{"kind":"belief",`+claim+rule+`}`).is(t, 403, "files")
				if h := s.connect(t, token).use(t, "tool mind_believe", claim+rule); h.status == 200 {
					t.Errorf("an agent set %s: %s", rule, h.text)
				}
			}
			for _, form := range []url.Values{
				{"kind": {"folder"}, "location": {s.dir}},
				{"kind": {"mbox"}, "location": {file}},
				{"kind": {"calendar"}, "location": {file}},
				{"kind": {"feed"}, "location": {list}},
				{"kind": {"feed"}, "location": {loopback}},
				{"kind": {"calendar"}, "location": {s.inward}, "user": {"ana"}, "password_env": {gate.TokenVariable}},
				{"kind": {"calendar"}, "location": {s.inward}, "user": {"ana"}, "password": {"typed"}},
			} {
				s.page(t, token, "POST /sources", form.Encode()).is(t, 422, "operator")
			}
			for _, args := range [][]string{
				{"source", "add", "folder", s.dir},
				{"source", "add", "feed", list},
				{"source", "add", "feed", loopback},
			} {
				s.api(t, token, "POST /commands", commandLine(args...)).is(t, 403, "operator")
			}
			for _, args := range [][]string{
				append(believe("k"), "--if-lacks", file+":4711"),
				append(believe("k"), "--if-changed", file),
				{"source", "add", "imap", strings.Replace(s.inward, "http", "imaps", 1), "--user", "ana", "--password-command", "touch " + ran},
				{"source", "add", "calendar", s.inward, "--user", "ana", "--password-command", "touch " + ran},
			} {
				s.api(t, token, "POST /commands", commandLine(args...)).is(t, 400, "does not work through a server")
			}
			for _, args := range [][]string{{"ingest", file}, {"import", file}, {"why", "fee", "--mind", "default"}, {"why", "fee", "--state", s.state}} {
				if h := s.api(t, token, "POST /commands", commandLine(args...)); strings.Contains(h.text, secret) || strings.Contains(h.text, theirMarker) {
					t.Errorf("%q said %s", args, h.text)
				}
			}
		}
		if contents(t, ours) != before {
			t.Error("the Mind has changed")
		}
		if _, err := os.Stat(ran); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the command ran: %v", err)
		}
		if h := s.api(t, ours.tokens[app.Member], "POST /commands", commandLine("source", "test", "news")); !strings.Contains(h.text, "private address") {
			t.Errorf("a name that leads to loopback gave %s", h.text)
		}
	})
}

func TestAStreamTellsOfItsOwnMindUntilItsTokenIsRevoked(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, s *site) {
		ours, quiet := s.ours(), s.ours()
		defer s.serve()()
		listen := func(token string) (*bufio.Reader, func()) {
			stream := bufio.NewReader(s.open(t, http.MethodGet, "/events", nil, s.asBrowser(token)...).Body)
			next := func() {
				t.Helper()
				const changed = "data: changed\n\n"
				got := make([]byte, len(changed))
				if _, err := io.ReadFull(stream, got); err != nil || string(got) != changed {
					t.Fatalf("the stream gave %q, %v", got, err)
				}
			}
			next()
			return stream, next
		}
		busyToken, quietToken := ours.token(t, app.Reader), quiet.token(t, app.Reader)
		busyStream, changed := listen(busyToken.Secret)
		quietStream, _ := listen(quietToken.Secret)
		for _, key := range []string{"one", "two", "three"} {
			s.run(append(believe(key), "--mind", ours.MindName())...) // in another process
			changed()
		}
		ours.revoke(t, busyToken)
		s.run(append(believe("four"), "--mind", ours.MindName())...)
		quiet.revoke(t, quietToken)
		for _, stream := range []io.Reader{busyStream, quietStream} {
			if rest, err := io.ReadAll(stream); err != nil || strings.Contains(string(rest), "changed") {
				t.Errorf("the stream went on with %q, %v", rest, err)
			}
		}
	})
}

func TestLimitsAreClearOnEverySurface(t *testing.T) {
	s := newSite(t, pgtest.File)
	ours := s.ours()
	defer s.serve("--rate", "3")()
	for path, most := range map[string]int{"/api/v1/entries": 1 << 20, "/mcp": 16 << 20, "/new": 256 << 10, "/login": 4 << 10} {
		unannounced := io.MultiReader(strings.NewReader(strings.Repeat("a", most+1)))
		hear(t, s.open(t, http.MethodPost, path, unannounced, s.asBrowser(httpToken)...)).is(t, 413, "; ")
	}
	token := ours.tokens[app.Member]
	for range 3 {
		s.api(t, token, "GET /status", "").is(t, 200, "")
		s.api(t, httpToken, "GET /status", "").is(t, 200, "")
	}
	for _, h := range []heard{
		s.api(t, token, "GET /status", ""),
		hear(t, s.open(t, http.MethodPost, "/mcp", nil, "Authorization", "Bearer "+token)),
		hear(t, s.open(t, http.MethodGet, "/", nil, append(s.asBrowser(token), "Accept", "text/html")...)).is(t, 429, "<h1>"),
	} {
		if h.is(t, 429, "more than 3 requests a minute; wait"); h.header.Get("Retry-After") == "" {
			t.Error("there is no Retry-After")
		}
	}
	s.api(t, ours.tokens[app.Reader], "GET /status", "").is(t, 200, "")
}

func TestOnlyTheTokenSaysWhoAndWhichMind(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, s *site) {
		ours := s.ours()
		admin := ours.tokens[app.Admin]
		s.user = s.with(gate.TokenVariable + "=" + admin)
		defer s.serve()()
		if wantsFile := !ours.Postgres(); (s.server.TokenFrom != "") != wantsFile || s.server.TokenFrom == gate.TokenVariable {
			t.Errorf("the owner's token is from %q", s.server.TokenFrom)
		}
		s.api(t, admin, "GET /entries/fee", "", gate.MindHeader, ours.MindName()).is(t, 200, ourMarker)
		s.api(t, admin, "GET /entries/fee", "", gate.MindHeader, "default").is(t, 403, "is for the Mind")
		s.server.answers("/metrics", admin, 403, "operator")
		for _, wrong := range []string{"", httpToken, app.TokenPrefix, app.CookieFor(admin)} {
			s.api(t, wrong, "GET /status", "").is(t, 401, "token")
		}
		hear(t, s.open(t, http.MethodGet, "/api/v1/status", nil, s.asBrowser(admin)...)).is(t, 401, "token")
	})
}

func TestAMemberLogsInWorksAndLogsOut(t *testing.T) {
	s := newSite(t, pgtest.File)
	ours := s.ours()
	defer s.serve()()
	tab := browsertest.New(t)
	tab.Open(s.server.URL)
	logIn := func(role app.Role, sees string) {
		t.Helper()
		tab.TabTo("Paste your token. In a team, an admin makes one for you.")
		tab.Type(ours.tokens[role])
		tab.Press("Log in")
		tab.Sees(sees)
	}
	logIn(app.Agent, "opens no pages")
	logIn(app.Member, "Logged in as member, with the role member, to the Mind “ours-1”")
	s.api(t, ours.tokens[app.Admin], "POST /items", `{"text":"The fee rises to the moon."}`).is(t, 200, "")
	tab.Sees("Read 4 items")
	tab.Press("Log out")
	tab.Sees("Log in to Mindful Harness")
	logIn(app.Reader, "with the role reader")
}
