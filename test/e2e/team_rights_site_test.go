//go:build slow && unix

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/surface/remote"
	"github.com/mindful-harness/mindful-harness/internal/testkit/handstest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

// Every text in a Mind holds its marker, and what is closed to agents holds a third.
const ourMarker, theirMarker, veiledMarker = "marmoset", "zebrafish", "quokka"

// A site is one database, whose served Mind is someone else's.
type site struct {
	user
	server   served
	operator *app.App
	others   []*planted
	inward   string // a public name, which leads to a server on loopback that nothing may reach
	made     int
}

// A planted Mind has the same keys and ids as every other, and a token for each role.
type planted struct {
	*app.App
	tokens map[app.Role]string
	hand   string
}

func onBothDatabases(t *testing.T, test func(*testing.T, *site)) {
	t.Parallel()
	for name, state := range map[string]func(testing.TB) string{"sqlite": pgtest.File, "postgres": pgtest.Database} {
		t.Run(name, func(t *testing.T) { test(t, newSite(t, state)) })
	}
}

func newSite(t *testing.T, state func(testing.TB) string) *site {
	s := &site{user: withToken(newUser(t)).with(namesLeadHome + "=1")}
	s.state = state(t)
	var reached atomic.Int64
	private := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	s.inward = strings.Replace(private.URL, "127.0.0.1", "feeds.example.org", 1)
	var err error
	s.operator, err = app.Open(t.Context(), app.Options{State: s.state, Mind: "default", Actor: mind.Human})
	must(t, err)
	t.Cleanup(func() {
		if private.Close(); reached.Load() > 0 {
			t.Errorf("the private server got %d requests", reached.Load())
		}
		must(t, s.operator.Close())
	})
	s.others = []*planted{s.plant("default", theirMarker), s.plant("neighbour", theirMarker)}
	return s
}

// serve returns what stops the server.
func (s *site) serve(args ...string) (stop func()) {
	s.server = s.served(args...)
	return func() { s.server.stopsAt(syscall.SIGTERM) }
}

func (s *site) ours() *planted {
	s.made++
	return s.plant(fmt.Sprint("ours-", s.made), ourMarker)
}

func (s *site) plant(name, marker string) *planted {
	t, ctx := s.t, s.t.Context()
	ok := func(_ any, err error) { t.Helper(); must(t, err) }
	a, err := s.operator.Beside(ctx, name)
	must(t, err)
	p := &planted{App: a, tokens: map[app.Role]string{}}
	for _, role := range app.TokenRoles {
		p.tokens[role] = p.token(t, role).Secret
	}
	member, err := s.operator.Admit(ctx, p.tokens[app.Member])
	must(t, err)
	believe := func(key, value string, mentions ...string) app.Holding {
		return app.Holding{Kind: mind.Belief, Key: key, Draft: mind.Draft{Value: new(value + ", says " + marker), Alternatives: []string{"not so", "too early"}, Rules: tripwire.Rules{IfMentions: mentions}}}
	}
	ok(member.Hold(ctx, believe("fee", "The fee stays", "fee rises")))
	ok(member.Hold(ctx, believe("flour", "Bakeries order flour on Tuesdays")))
	sure := believe("sure", "We will win")
	sure.Draft.Confidence = new(0.97)
	ok(member.Hold(ctx, sure))
	due := believe("due", "The lease runs on")
	due.Draft.ReviewBy = new(a.Now().AddDate(0, 0, -1))
	ok(member.Hold(ctx, due))
	ok(a.IngestLines(ctx, fmt.Appendf(nil, `{"source":"chat","text":"The fee rises in May, writes %s."}
{"source":"chat","text":"Few bakeries order flour on Tuesdays now, writes %[1]s."}
{"source":"diary","text":"The fee rises, and %[1]s told %s."}`, marker, veiledMarker)))
	ok(a.Allow(ctx, "chat", true))
	ok(member.AddSource(ctx, source.Spec{Kind: source.Feed, Name: "news", Location: s.inward + "/" + marker}, 0))
	ok(member.PauseSource(ctx, "news", true))
	ok(member.Hold(ctx, believe("plan", "The plan is sound")))
	run, err := a.WithModel(llmtest.Func(handstest.Play(handstest.Sound()))).Challenge(ctx, "plan", "")
	must(t, err)
	p.hand = run.ID
	ok(a.ForAgent().Hold(ctx, believe("hunch", "Rye sells")))
	ok(a.ForAgent().Propose(ctx, believe("fee", "The fee moves")))
	if marker == theirMarker { // so that counts differ too
		ok(a.IngestText(ctx, "chat", strings.NewReader("One more from "+marker)))
		ok(member.Hold(ctx, believe("past", "It worked")))
		ok(member.Respond(ctx, app.Response{Action: mind.Settle, Key: "past", Outcome: true}))
	}
	ok(member.Hold(ctx, believe("latest", "This can be undone")))
	return p
}

func (p *planted) token(t *testing.T, role app.Role) app.NewToken {
	made, err := p.CreateToken(t.Context(), role.String(), role)
	must(t, err)
	return made
}

func (p *planted) revoke(t *testing.T, token app.NewToken) {
	_, err := p.RevokeToken(t.Context(), token.ID)
	must(t, err)
}

// contents returns all that the Minds hold.
func contents(t *testing.T, minds ...*planted) string {
	var all bytes.Buffer
	for _, p := range minds {
		_, err := p.Export(t.Context(), app.FormatJSONL, &all)
		must(t, err)
	}
	return all.String()
}

// A heard is an answer, with the nearest HTTP status if it came another way.
type heard struct {
	status int
	text   string
	header http.Header
}

// An unread answer is closed when its test ends.
type unread struct{ *http.Response }

func (s *site) open(t *testing.T, method, path string, body io.Reader, headers ...string) unread {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, s.server.URL+path, body)
	must(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	must(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	return unread{response}
}

func hear(t *testing.T, response unread) heard {
	t.Helper()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	h := heard{response.StatusCode, string(body) + response.Header.Get("Set-Cookie"), response.Header}
	var run remote.Transcript
	if !bytes.HasPrefix(body, []byte(`{"output":`)) || json.Unmarshal(body, &run) != nil {
		return h
	}
	for _, chunk := range run.Output {
		h.text += string(chunk.Stdout) + string(chunk.Stderr)
	}
	if run.Outcome.Status != 0 {
		h.status = refusalIn(h.text)
	}
	return h
}

// refusalIn tells a refusal from any other failure, by its words.
func refusalIn(text string) int {
	if strings.Contains(text, "needs the role") || strings.Contains(text, "only the server's operator") || strings.Contains(text, "unknown tool") || strings.Contains(text, "only a person") {
		return http.StatusForbidden
	}
	return http.StatusInternalServerError
}

func (s *site) api(t *testing.T, token, route, body string, headers ...string) heard {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	return hear(t, s.open(t, method, "/api/v1"+path, strings.NewReader(body), append(headers, "Authorization", "Bearer "+token)...))
}

func (s *site) asBrowser(token string) []string {
	if token == httpToken {
		return []string{"Authorization", "Bearer " + token, "Content-Type", "application/x-www-form-urlencoded"}
	}
	port := s.server.URL[strings.LastIndex(s.server.URL, ":")+1:]
	return []string{"Cookie", "mindful-harness-" + port + "=" + app.CookieFor(token), "Content-Type", "application/x-www-form-urlencoded"}
}

func (s *site) page(t *testing.T, token, route, form string) heard {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	response := s.open(t, method, path, strings.NewReader(form), s.asBrowser(token)...)
	if response.Header.Get("Content-Type") == "text/event-stream" {
		must(t, response.Body.Close())
		return heard{status: response.StatusCode}
	}
	return hear(t, response)
}

func (h heard) is(t *testing.T, status int, phrase string) heard {
	t.Helper()
	if h.status != status || !strings.Contains(h.text, phrase) {
		t.Errorf("got %d, want %d with %q\n%.900s", h.status, status, phrase, h.text)
	}
	return h
}
