package gate

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

const endpoint = "http://127.0.0.1:7463"

func gateWith(t *testing.T, token string, links LinkKey) *guard {
	a, err := app.Open(t.Context(), app.Options{State: filepath.Join(t.TempDir(), "mind.db"), Actor: mind.Human})
	must(t, err)
	t.Cleanup(func() { _ = a.Close() })
	nothing := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	return newGuard(Options{Hosts: []string{"desk.test"}}, keys{newToken(token, ""), a}, links, nothing, slog.New(slog.DiscardHandler))
}

// visit sends a form if there is one, with headers as pairs of name and value.
func visit(t *testing.T, gate http.Handler, want int, address, form string, headers ...string) *httptest.ResponseRecorder {
	t.Helper()
	r, w := httptest.NewRequest(http.MethodGet, address, strings.NewReader(form)), httptest.NewRecorder()
	if form != "" {
		r.Method = http.MethodPost
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	if gate.ServeHTTP(w, r); w.Code != want || !strings.HasPrefix(w.Header().Get("Content-Security-Policy"), "default-src 'none'") {
		t.Errorf("%s %q %q: got %d, want %d with the policy", address, form, headers, w.Code, want)
	}
	return w
}

func TestALinkLogsInOnce(t *testing.T) {
	gate, link := gateWith(t, "sesame", "first"), LinkKey("first").Link(endpoint)
	if page := visit(t, gate, 401, endpoint+"/", "").Body.String(); !strings.Contains(page, "serve --open") || !strings.Contains(page, `name="token"`) {
		t.Errorf("the page says %s", page)
	}
	set, err := http.ParseSetCookie(visit(t, gate, 303, link, "").Header().Get("Set-Cookie"))
	must(t, err)
	if !set.HttpOnly || set.SameSite != http.SameSiteLaxMode || !strings.HasSuffix(set.Name, "-7463") || strings.Contains(set.Value+link, "sesame") {
		t.Errorf("the cookie is %s", set)
	}
	cookie := set.Name + "=" + set.Value
	visit(t, gate, 401, link, "")
	visit(t, gate, 303, link, "", "Cookie", cookie)
	visit(t, gate, 401, endpoint+"/login?ticket="+issue([]byte("first"), time.Now().Add(-time.Second)), "")
	visit(t, gate, 401, endpoint+"/login?ticket="+set.Value, "")

	restarted := gateWith(t, "sesame", "second")
	visit(t, restarted, 401, link, "")
	visit(t, restarted, 200, endpoint+"/", "", "Cookie", cookie)
	visit(t, restarted, 401, "http://127.0.0.1:8000/", "", "Cookie", cookie)
	visit(t, gateWith(t, "another", "third"), 401, endpoint+"/", "", "Cookie", cookie)
}

func TestALoginOpensOnlyThisSitesPages(t *testing.T) {
	gate := gateWith(t, "sesame", "key")
	visit(t, gate, 401, endpoint+"/login", "token=wrong")
	visit(t, gate, 401, endpoint+"/login?token=sesame", "")
	visit(t, gate, 403, endpoint+"/login", "token=sesame", "Sec-Fetch-Site", "cross-site")
	cookie, _, _ := strings.Cut(visit(t, gate, 303, endpoint+"/login", "token=+sesame").Header().Get("Set-Cookie"), ";")
	for _, path := range []string{"/api/v1/status", "/%61pi/v1/status", "/api/v1/entries/..%2F..%2F..%2Fx", "/mcp", "/metrics"} {
		visit(t, gate, 401, endpoint+path, "", "Cookie", cookie)
	}
	visit(t, gate, 401, endpoint+"/", "", "Cookie", strings.Replace(cookie, "=", "=9", 1))
	visit(t, gate, 200, endpoint+"/undo", "a=b", "Cookie", cookie, "Origin", endpoint, "Sec-Fetch-Site", "same-origin")
	visit(t, gate, 403, endpoint+"/undo", "a=b", "Cookie", cookie, "Origin", "http://other.test")
	visit(t, gate, 403, endpoint+"/undo", "a=b", "Cookie", cookie, "Sec-Fetch-Site", "cross-site")
	visit(t, gate, 403, endpoint+"/undo", "a=b", "Cookie", cookie, "Sec-Fetch-Site", "same-site")
	visit(t, gate, 403, "http://other.test:7463/", "", "Cookie", cookie)
}
