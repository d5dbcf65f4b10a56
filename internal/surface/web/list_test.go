package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

func TestListsSayWhatToDoWhenEmpty(t *testing.T) {
	s := newFormSite(t)
	for path, words := range map[string]string{
		"/mind": "Add a decision", "/search": "Connect a source", "/search?q=%22(": "Nothing held or read", "/sources": "Nothing is being read",
		"/hands": "No Hand has run", "/vitals": "Nothing is settled", "/rhythm": "No work is recorded",
	} {
		s.ask(path, nil, http.StatusOK, words)
	}
	s.ask("/hands/none", nil, http.StatusNotFound)
	s.ask("/mind?kind=hunch", nil, http.StatusUnprocessableEntity)
}

func TestListsKeepMarkupAsText(t *testing.T) {
	s := newFormSite(t)
	s.believe(formMarkup, mind.Draft{Value: new("Fees " + formMarkup)})
	s.ask("/sources/note", url.Values{"note": {"Fees " + formMarkup}}, http.StatusSeeOther)
	run, err := s.app.Challenge(t.Context(), formMarkup, "")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"/mind", "/search", "/search?q=" + url.QueryEscape(formMarkup), "/hands", "/hands/" + run.ID, reviseURL(formMarkup)} {
		s.ask(path, nil, http.StatusOK, formMarkup)
	}
	s.ask("/search?q=fees", nil, http.StatusOK, "What you hold", `href="/item/1?quote=`)
}

func TestMindIsPaged(t *testing.T) {
	s := newFormSite(t)
	for i := range rowsPerPage + 1 {
		s.believe(fmt.Sprint("k", i), mind.Draft{Value: new(fmt.Sprint("Claim ", i, "."))})
	}
	s.ask("/mind", nil, http.StatusOK, "See all 26")
	s.ask("/mind?kind=belief", nil, http.StatusOK, "Claim 25.", "Claim 1.", "page=2")
	if page := s.ask("/mind?kind=belief&page=2", nil, http.StatusOK, "Claim 0.", "Newer"); strings.Contains(page, "Claim 1.") || strings.Contains(page, "Older") {
		t.Errorf("the last page is:\n%s", page)
	}
}

func TestVitalsPlotASettledBelief(t *testing.T) {
	s := newFormSite(t)
	s.believe("k", mind.Draft{Value: new("It ships"), Confidence: new(0.8)})
	if _, err := s.app.Respond(t.Context(), app.Response{Action: mind.Settle, Key: "k"}); err != nil {
		t.Fatal(err)
	}
	s.ask("/vitals", nil, http.StatusOK, "0.64", `<circle cx="160" cy="200"`)
}

func TestRhythmSwitchesAndDraws(t *testing.T) {
	s := newFormSite(t)
	ship := url.Values{"mode": {"ship"}}
	s.ask("/rhythm", ship, http.StatusSeeOther, "again to confirm")
	s.now = s.now.Add(3 * time.Minute)
	s.ask("/rhythm", ship, http.StatusSeeOther, "The mode is ship")
	s.ask("/rhythm", nil, http.StatusOK, "You are in ship mode", "off from 09:00 to 09:03", `x="37.50%"`)
}
