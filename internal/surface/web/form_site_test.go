package web

import (
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
	"github.com/mindful-harness/mindful-harness/internal/testkit/handstest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

const formMarkup = `</textarea>"><script>alert(1)</script>`

// A formSite is the app over an empty Mind, with a scripted model.
type formSite struct {
	t       *testing.T
	app     *app.App
	handler http.Handler
	now     time.Time
}

func newFormSite(t *testing.T) *formSite {
	t.Helper()
	s := &formSite{t: t, now: time.Date(2026, 12, 21, 9, 0, 0, 0, time.UTC)}
	now := func() time.Time { return s.now }
	result := handstest.Sound()
	result.Choice = "Wait " + formMarkup
	var err error
	s.app, err = app.Open(t.Context(), app.Options{State: filepath.Join(t.TempDir(), "mind.db"), Actor: mind.Human, Now: now})
	if err != nil {
		t.Fatal(err)
	}
	s.app = s.app.WithModel(llmtest.Func(handstest.Play(result)))
	t.Cleanup(func() { _ = s.app.Close() })
	s.handler = gate.As(s.app, New(Options{Now: now, Vibe: vibe.Options{Dir: t.TempDir(), Now: now}}))
	return s
}

// ask gets a page, or posts a form that is not nil, and checks the status, the words, and that markup stays text.
func (s *formSite) ask(path string, form url.Values, status int, words ...string) string {
	s.t.Helper()
	r := httptest.NewRequestWithContext(s.t.Context(), http.MethodGet, path, strings.NewReader(form.Encode()))
	if form != nil {
		r.Method = http.MethodPost
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	w := httptest.NewRecorder()
	s.handler.ServeHTTP(w, r)
	body := w.Body.String()
	if w.Code != status || strings.Contains(body, "<script>") {
		s.t.Fatalf("%s gave %d, want %d with no script:\n%s", path, w.Code, status, body)
	}
	notice, _ := url.QueryUnescape(w.Header().Get("Set-Cookie"))
	for _, want := range words {
		if !strings.Contains(html.UnescapeString(body)+notice, want) {
			s.t.Errorf("%s lacks %q:\n%s%s", path, want, body, notice)
		}
	}
	return body
}

// formAsSent returns what a browser would send of a page's inputs and text areas.
func formAsSent(page string) url.Values {
	form := url.Values{}
	for _, m := range regexp.MustCompile(`<(?:input [^>]*name="(\w+)"[^>]* value="([^"]*)"|textarea [^>]*name="(\w+)"[^>]*>\n([^<]*))`).FindAllStringSubmatch(page, -1) {
		form.Set(m[1]+m[3], strings.ReplaceAll(html.UnescapeString(m[2]+m[4]), "\n", "\r\n"))
	}
	return form
}

func (s *formSite) believe(key string, d mind.Draft) {
	s.t.Helper()
	if d.Alternatives == nil {
		d.Alternatives = []string{"not so", "too early to say"}
	}
	if _, err := s.app.Hold(s.t.Context(), app.Holding{Kind: mind.Belief, Key: key, Draft: d}); err != nil {
		s.t.Fatal(err)
	}
}

func (s *formSite) why(key string) app.Why {
	s.t.Helper()
	why, err := s.app.Why(s.t.Context(), key)
	if err != nil {
		s.t.Fatal(err)
	}
	return why
}
