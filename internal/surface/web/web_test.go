package web_test

import (
	"bufio"
	"context"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
	"github.com/mindful-harness/mindful-harness/internal/surface/web"
)

// A reader is a person with a browser that runs no script.
type reader struct {
	*testing.T
	app     *app.App
	server  *httptest.Server
	changes chan struct{}
}

func newReader(t *testing.T) reader {
	t.Helper()
	a, err := app.Open(t.Context(), app.Options{
		State: filepath.Join(t.TempDir(), "mind.db"), Actor: mind.Human,
		Now: func() time.Time { return time.Date(2026, 12, 21, 9, 0, 0, 0, time.UTC) },
	})
	if err != nil {
		t.Fatal(err)
	}
	r := reader{T: t, app: a, changes: make(chan struct{}, 1)}
	watch := func(context.Context, *app.App) <-chan struct{} { return r.changes }
	r.server = httptest.NewServer(gate.As(a, web.New(web.Options{Now: a.Now, Watch: watch})))
	r.server.Client().Jar, _ = cookiejar.New(nil)
	t.Cleanup(func() { r.server.CloseClientConnections(); r.server.Close(); _ = a.Close() })
	return r
}

func (r reader) ok(_ any, err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r reader) believe(key, value string, d mind.Draft) {
	r.Helper()
	d.Value, d.Alternatives = &value, []string{"not so", "too early to say"}
	r.ok(r.app.Hold(r.Context(), app.Holding{Kind: mind.Belief, Key: key, Draft: d}))
}

func (r reader) receive(text string) {
	r.Helper()
	r.ok(r.app.IngestText(r.Context(), "mail", strings.NewReader(text)))
}

func (r reader) tripped(key string) {
	r.Helper()
	r.believe(key, "Fees stay low", mind.Draft{Rules: tripwire.Rules{IfNumber: []string{"fee > 2.5%"}}})
	r.receive("Hello. From 1 Feb your fee rises to 2.9%.\n\n> What will the fee be?\n")
}

func (r reader) send(method, path string, form url.Values) *http.Response {
	r.Helper()
	request, err := http.NewRequestWithContext(r.Context(), method, r.server.URL+path, strings.NewReader(form.Encode()))
	r.ok(nil, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := r.server.Client().Do(request)
	r.ok(nil, err)
	return response
}

func (r reader) page(method, path string, form url.Values, status int, wants ...string) string {
	r.Helper()
	response := r.send(method, path, form)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if r.ok(nil, err); response.StatusCode != status {
		r.Fatalf("%s %s: status %d, want %d\n%s", method, path, response.StatusCode, status, body)
	}
	for _, want := range wants {
		if !strings.Contains(html.UnescapeString(string(body)), want) {
			r.Fatalf("%s %s lacks %q:\n%s", method, path, want, body)
		}
	}
	return string(body)
}

func (r reader) open(path string, wants ...string) string {
	r.Helper()
	return r.page(http.MethodGet, path, nil, http.StatusOK, wants...)
}

// press sends the form on a page that has the button, with pairs of names and typed values.
func (r reader) press(page, button string, status int, typed ...string) string {
	r.Helper()
	for _, form := range regexp.MustCompile(`(?s)<form[^>]* action="([^"]+)".*?</form>`).FindAllStringSubmatch(page, -1) {
		pressed := regexp.MustCompile(`<button[^>]*>` + button + `<`).FindString(form[0])
		if pressed == "" {
			continue
		}
		values := url.Values{}
		hidden := strings.Join(regexp.MustCompile(`<input type="hidden"[^>]*>`).FindAllString(form[0], -1), "")
		for _, field := range regexp.MustCompile(`name="(\w+)" value="([^"]*)"`).FindAllStringSubmatch(hidden+pressed, -1) {
			values.Set(field[1], html.UnescapeString(field[2]))
		}
		for i := 0; i < len(typed); i += 2 {
			values.Set(typed[i], typed[i+1])
		}
		return r.page(http.MethodPost, form[1], values, status)
	}
	r.Fatalf("no button %q in:\n%s", button, page)
	return ""
}

func (r reader) why(key string) app.Why {
	r.Helper()
	why, err := r.app.Why(r.Context(), key)
	r.ok(nil, err)
	return why
}

func (r reader) link(page, prefix string) string {
	r.Helper()
	found := regexp.MustCompile(`href="(` + regexp.QuoteMeta(prefix) + `[^"]*)`).FindStringSubmatch(page)
	if found == nil {
		r.Fatalf("no link to %s in:\n%s", prefix, page)
	}
	return html.UnescapeString(found[1])
}

func TestFirstRunLeadsToADecisionAndASource(t *testing.T) {
	r := newReader(t)
	r.open("/", "Watch it", "add a decision", "Drop files here", "add a source")
	r.open("/alerts", "No open alerts")
	for _, path := range []string{"/nowhere", "/entry?key=none", "/item/7", "/static/none.js"} {
		if strings.Contains(r.page(http.MethodGet, path, nil, http.StatusNotFound, "Not found"), "`") {
			t.Errorf("%s sends its reader to a command", path)
		}
	}
}

func TestEachAnswerClosesTheAlertAndUndoReopensItOnce(t *testing.T) {
	for _, button := range []string{"Keep", "Retire", "Snooze a week", "Dismiss"} {
		t.Run(button, func(t *testing.T) {
			r := newReader(t)
			r.tripped("a/../b c+d%")
			answered := r.press(r.open("/", "1 thing needs you", "your fee rises to 2.9%."), button, http.StatusOK)
			if strings.Contains(r.open("/", "Nothing needs you"), "Undo") {
				t.Error("the notice was shown twice")
			}
			r.press(answered, "Undo", http.StatusOK)
			r.press(answered, "Undo", http.StatusOK) // a repeat
			r.press(answered, "Undo", http.StatusConflict, "back", "/alerts")
			r.open("/alerts", "1 open alert")
		})
	}
}

func TestAStaleTabChangesNothing(t *testing.T) {
	r := newReader(t)
	r.tripped("fees")
	stale := r.open("/")
	r.believe("fees", "Fees will rise", mind.Draft{})
	refusal := r.press(stale, "Retire", http.StatusConflict)
	if !strings.Contains(refusal, "“Fees will rise” has changed") {
		t.Errorf("the refusal does not say what changed:\n%s", refusal)
	}
	r.open(r.link(refusal, "/entry"), "<del>Fees stay low</del>")
	if why := r.why("fees"); why.Status != mind.Open {
		t.Errorf("status %s", why.Status)
	}
}

func TestCertaintyProposalAndSettling(t *testing.T) {
	r := newReader(t)
	r.believe("sure", "We will win", mind.Draft{Confidence: new(0.95)})
	r.press(r.open("/", "What would change your mind?"), "Keep", http.StatusOK, "reason", "a lost pilot")
	if r.why("sure").Overconfident {
		t.Error("still unexamined")
	}
	r.ok(r.app.Propose(r.Context(), app.Holding{Kind: mind.Belief, Key: "sure", Draft: mind.Draft{Confidence: new(0.4)}}))
	r.press(r.open("/"), "Accept proposal", http.StatusOK)
	r.press(r.open("/entry?key=sure", "95% to 40%", "a lost pilot"), "Settle as wrong", http.StatusOK)
	r.open("/entry?key=sure", "Settled as wrong")
}

func TestTheQuoteIsMarkedInItsItem(t *testing.T) {
	r := newReader(t)
	r.tripped("fees")
	r.open(r.link(r.open("/"), "/item/"), "Fees stay low",
		`<mark id="quote" tabindex="-1">From 1 Feb your fee rises to 2.9%.</mark>`, `aside" dir="auto">> What will the fee be?`)
	r.open("/item/1?quote=never+said(", "not in this version")
	r.receive(strings.Repeat("Filler goes here. ", 30000) + "The needle\nis here.")
	if page := r.open("/item/2?quote=needle+is+here", "only a part", ">needle\nis here</mark>"); len(page) > 250<<10 {
		t.Errorf("a page of %d bytes", len(page))
	}
}

func TestJudgingAnsweringAndPursuing(t *testing.T) {
	r := newReader(t)
	r.believe("ovens", "Bakeries need offline mode near the ovens", mind.Draft{})
	r.receive("Two bakeries say they need offline mode near their ovens.")
	r.press(r.open("/passages", "1 passage to judge"), "Supports", http.StatusOK)
	r.open("/passages", "Nothing to judge")
	r.open("/entry?key=ovens", "For · 1", "Against · 0")

	r.ok(r.app.Hold(r.Context(), app.Holding{Kind: mind.Question, Key: "q", Draft: mind.Draft{Value: new("Raise?"), RoutedTo: new(mind.ToHuman)}}))
	r.press(r.open("/"), "Answer", http.StatusOK, "answer", "Not this year")
	r.open("/entry?key=q", "Answered", "Not this year")

	r.ok(r.app.Hold(r.Context(), app.Holding{Kind: mind.Curiosity, Key: "c", Draft: mind.Draft{Value: new("Tuesdays")}}))
	r.press(r.open("/entry?key=c"), "Mark as pursued", http.StatusOK)
	if status := r.why("c").Status; status != mind.Pursued {
		t.Errorf("status %s", status)
	}
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `"><script>x()</script><img src=//elsewhere.example/a>`
	r := newReader(t)
	r.believe(markup, "Fees stay low "+markup, mind.Draft{Rules: tripwire.Rules{IfMentions: []string{"surcharge"}}})
	r.believe("above", markup, mind.Draft{RestsOn: []string{markup}})
	r.receive("A surcharge applies " + markup)
	brief := r.open("/", markup)
	entry := r.open(r.link(brief, "/entry"), markup, "Rests on this")
	for _, page := range []string{brief, entry, r.open("/alerts", markup), r.open(r.link(brief, "/item/"), markup), r.press(brief, "Keep", http.StatusOK)} {
		if strings.Contains(page, "<script>") || strings.Contains(page, "<img") {
			t.Errorf("markup got through:\n%s", page)
		}
	}
}

func TestAlertsComeInPages(t *testing.T) {
	r := newReader(t)
	for i := range 12 {
		r.believe(fmt.Sprint("k", i), fmt.Sprint("Claim ", i), mind.Draft{Confidence: new(0.95)})
	}
	for path, want := range map[string]int{"/": 3, "/alerts": 10, "/alerts?page=2": 2, "/alerts?page=99": 2, "/alerts?page=x": 10} {
		if got := strings.Count(r.open(path), `<article class="alert`); got != want {
			t.Errorf("%s shows %d alerts, want %d", path, got, want)
		}
	}
}

func TestBadFormsAreRefusedAndNeverLeaveTheSite(t *testing.T) {
	r := newReader(t)
	r.tripped("fees")
	r.page(http.MethodPost, "/respond", url.Values{"entry": {"fees"}, "do": {"keep"}}, http.StatusUnprocessableEntity, "which revision")
	r.server.Client().CheckRedirect = func(next *http.Request, _ []*http.Request) error {
		if to := next.Response.Header.Get("Location"); to != "/" {
			return fmt.Errorf("sent to %q", to)
		}
		return nil
	}
	for _, back := range []string{"//elsewhere.example", `/\elsewhere.example`, "https://elsewhere.example", "/\t/elsewhere.example"} {
		r.press(r.open("/entry?key=fees"), "Keep", http.StatusOK, "back", back)
	}
}

func TestTheStreamSpeaksAtOnceAndAtEachChange(t *testing.T) {
	r := newReader(t)
	response := r.send(http.MethodGet, "/events", nil)
	defer func() { _ = response.Body.Close() }()
	lines := bufio.NewScanner(response.Body)
	for range 3 {
		if !lines.Scan() || lines.Text() != "data: changed" || !lines.Scan() {
			t.Fatalf("read %q, %v", lines.Text(), lines.Err())
		}
		r.changes <- struct{}{}
	}
}

func TestACardOrAFormAnswersOnlyWhatItShowed(t *testing.T) {
	r := newReader(t)
	r.believe("fees", "Fees stay low", mind.Draft{Rules: tripwire.Rules{IfNumber: []string{"fee > 2.5%"}, IfMentions: []string{"surcharge"}}, Confidence: new(0.95)})
	early := r.open("/revise?key=fees")
	r.receive("A surcharge applies.")
	r.receive("The fee rises to 2.9%.")
	if page := r.press(early, "Save[^<]*", http.StatusOK, "value", "Fees stay lowish"); !strings.Contains(page, "still has an open alert") {
		t.Errorf("a form from before the trips closed them:\n%s", page)
	}
	next := r.press(r.open("/", "2.9%"), "Dismiss", http.StatusOK)
	if alert := r.why("fees").OpenAlert; alert == nil || alert.Quote != "A surcharge applies." {
		t.Fatalf("after one rule's card was dismissed, the alert is %+v", alert)
	}
	r.press(r.press(next, "Dismiss", http.StatusOK), "Keep", http.StatusUnprocessableEntity, "reason", "  ")
	if why := r.why("fees"); why.Alert != mind.AlertCertainty {
		t.Errorf("after a blank reason, the alert is %q", why.Alert)
	}
}

func TestARepeatedFormIsOneAction(t *testing.T) {
	r := newReader(t)
	r.tripped("fees")
	brief := r.open("/")
	if first, second := r.press(brief, "Retire", http.StatusOK), r.press(brief, "Retire", http.StatusOK); first != second {
		t.Errorf("the repeat was answered otherwise:\n%s", second)
	}
	if got := r.why("fees").Revision; got != 2 {
		t.Errorf("it is at revision %d", got)
	}
}

func TestAJudgementCanBeCorrectedLater(t *testing.T) {
	r := newReader(t)
	r.believe("ovens", "Bakeries need offline mode near the ovens", mind.Draft{})
	r.receive("Two bakeries say they need offline mode near their ovens.")
	r.press(r.open("/passages"), "Unrelated", http.StatusOK)
	r.press(r.open("/entry?key=ovens", "1 passage judged unrelated"), "It challenges", http.StatusOK)
	r.press(r.open("/entry?key=ovens", "Against · 1"), "It supports", http.StatusOK)
	r.open("/entry?key=ovens", "For · 1", "Against · 0")
}

func TestSavingShowsWarnings(t *testing.T) {
	r := newReader(t)
	r.page(http.MethodPost, "/new?kind=belief", url.Values{"value": {"The launch goes ahead"}, "alternatives": {"late\nnever"}, "if_event": {"Launch party"}},
		http.StatusOK, "no coming event")
}

func TestAChallengeSaysWhatIsMissing(t *testing.T) {
	t.Setenv("PATH", "")
	r := newReader(t)
	r.believe("fees", "Fees stay low", mind.Draft{})
	if page := r.press(r.open("/entry?key=fees"), "Challenge it", http.StatusUnprocessableEntity); !strings.Contains(page, "chosen in Settings") {
		t.Error(page)
	}
}
