package gate

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

func TestStrangersAreLimitedAndLockNobodyOut(t *testing.T) {
	const api, login = "http://localhost/api/v1/status", "http://localhost/login"
	unlimited := gateWith(t, "sesame", "key")
	g := newGuard(Options{Rate: DefaultRate}, unlimited.keys, "key", unlimited.next, unlimited.log)
	if g.strangers.perMinute != strangersRate || unlimited.strangers.perMinute != 0 {
		t.Fatalf("the limits are %d and, under --rate 0, %d", g.strangers.perMinute, unlimited.strangers.perMinute)
	}
	g.strangers = newRates(1)
	made, err := g.served.CreateToken(t.Context(), "ana", app.Member)
	must(t, err)

	visit(t, g, 401, api, "")
	for _, w := range []*httptest.ResponseRecorder{
		visit(t, g, 429, api, ""),
		visit(t, g, 429, api, "", "Authorization", "Bearer "+app.TokenPrefix+"WRONG", "X-Forwarded-For", "192.0.2.7"),
		visit(t, g, 429, login, "token=wrong"),
	} {
		if w.Header().Get("Retry-After") == "" || !strings.Contains(w.Body.String(), "with no valid token") {
			t.Errorf("got %v\n%s", w.Header(), w.Body)
		}
	}
	if page := visit(t, g, 429, "http://localhost/", "").Body.String(); !strings.Contains(page, loginForm) {
		t.Errorf("a member at that address gets no form:\n%s", page)
	}
	visit(t, g, 200, api, "", "Authorization", "Bearer "+made.Secret)
	visit(t, g, 200, api, "", "Authorization", "Bearer sesame")
	visit(t, g, 303, login, "token="+made.Secret)
	visit(t, g, 200, "http://localhost"+HealthPath, "")

	for _, c := range []struct {
		from string
		want int
	}{{"192.0.2.7:1", 401}, {"[::ffff:192.0.2.7]:2", 429}, {"[2001:db8::1]:1", 401}, {"[2001:db8::2]:1", 429}, {"[2001:db8:0:1::1]:1", 401}} {
		visit(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r.RemoteAddr = c.from
			g.ServeHTTP(w, r)
		}), c.want, api, "")
	}
}

func TestWrongTokensTakeTurnsAndKnownOnesDoNotWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, asked, valid := newTokenLookups(), make(chan string, 10), true
		ctx, end := context.WithCancel(t.Context())
		defer end()
		admit := func(ctx context.Context, text string) (*app.App, error) {
			if asked <- text; text != "member" {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			if valid {
				return &app.App{}, nil
			}
			return nil, nil
		}
		reaches := func(text string) bool {
			go func() { _, _ = p.ask(ctx, admit, text) }()
			synctest.Wait()
			return len(asked) == 1 && <-asked == text
		}
		if !reaches("member") || !reaches("wrong") || reaches("also wrong") || !reaches("member") {
			t.Error("the store was not asked about one stranger at a time, and the member each time")
		}
		if valid = false; !reaches("member") || reaches("member") {
			t.Error("a revoked token keeps its place")
		}
	})
}
