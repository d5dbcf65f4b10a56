package web

import (
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
)

func TestFormAddsEveryKindUnderASuggestedKey(t *testing.T) {
	s := newFormSite(t)
	for _, kind := range mind.Kinds {
		path := "/new?kind=" + string(kind)
		form := formAsSent(s.ask(path, nil, http.StatusOK, "Save "+string(kind)))
		for name, value := range map[string]string{
			"value": "My first " + string(kind), "alternatives": "a\r\nb", "connects": "a\r\nb", "next": "sign", "enables": "more", "if_mentions": "rise",
		} {
			if form.Has(name) && (name != "alternatives" || kind != mind.Assumption) {
				form.Set(name, value)
			}
		}
		s.ask(path, form, http.StatusSeeOther, "Saved.")
		if got := s.why("my-first-" + string(kind)).Kind; got != kind {
			t.Errorf("made %s, want %s", got, kind)
		}
	}
}

func TestFormExplainsBesideTheFieldAndKeepsTheText(t *testing.T) {
	s := newFormSite(t)
	s.believe("taken", mind.Draft{Value: new("Mine")})
	for _, c := range []struct{ field, typed, blamed string }{
		{"value", " ", "value"}, {"alternatives", "Coinlane\ncoinlane", "alternatives"}, {"next", "", "next"}, {"revise_if", "", "if_mentions"},
		{"if_number", "fee >", "if_number"}, {"if_mentions", "?!", "if_mentions"}, {"confidence", "170", "confidence"}, {"confidence", "NaN", "confidence"},
		{"from", "ana", "from"}, {"expect_from", "ana", "expect_by"}, {"review_by", "whenever", "review_by"}, {"rests_on", "nothing", "rests_on"},
		{"key", "taken", "key"}, {"key", strings.Repeat("k", 201), "key"},
	} {
		form := url.Values{"value": {formMarkup}, "alternatives": {"a\nb"}, "next": {"sign"}, "revise_if": {"it goes badly"}}
		form.Set(c.field, c.typed)
		status := http.StatusUnprocessableEntity
		if c.typed == "taken" {
			status = http.StatusConflict
		}
		shown := formAsSent(s.ask("/new?kind=decision", form, status, `id="about-`+c.blamed+`" class="form-problem"`))
		for name := range form {
			if got := strings.ReplaceAll(shown.Get(name), "\r", ""); got != form.Get(name) {
				t.Errorf("%s came back as %q, not %q", name, got, form.Get(name))
			}
		}
	}
	s.ask("/new?kind=belief", url.Values{"key": {"taken"}, "value": {"Other"}, "alternatives": {"a\nb"}}, http.StatusConflict)
	if why := s.why("taken"); why.Value != "Mine" {
		t.Errorf("a new entry revised the old one to %q", why.Value)
	}
}

func TestFormPreviewsWithoutPassingTheLocks(t *testing.T) {
	s := newFormSite(t)
	s.ask("/sources/note", url.Values{"note": {"From 1 Feb your fee rises to 2.9%."}}, http.StatusSeeOther)
	for _, how := range []string{"page", "alone"} {
		form := url.Values{"preview": {how}, "if_number": {"fee > 2.5%"}, "revise_if": {formMarkup}}
		page := s.ask("/new", form, http.StatusOK, "tripped once in 1 item", "your fee rises to 2.9%", "a model can judge", formMarkup)
		if strings.Contains(page, "<form") != (how == "page") {
			t.Errorf("the preview %q is:\n%s", how, page)
		}
	}
	s.ask("/mind", nil, http.StatusOK, "Nothing is held")
}

func TestFormConflictLosesNeitherChange(t *testing.T) {
	s := newFormSite(t)
	s.believe("k", mind.Draft{Value: new("First")})
	page := s.ask("/revise?key=k", nil, http.StatusOK)
	one, two := formAsSent(page), formAsSent(page)
	one.Set("value", "From one")
	one.Set("confidence", "80")
	two.Set("value", "From two")
	s.ask("/revise?key=k", one, http.StatusSeeOther, "Revised.")
	again := formAsSent(s.ask("/revise?key=k", two, http.StatusConflict, "From one", "From two", "Yours would replace this"))
	if got := s.why("k").Value; got != "From one" {
		t.Fatalf("the conflict stored %q", got)
	}
	s.ask("/revise?key=k", again, http.StatusSeeOther)
	if why := s.why("k"); why.Value != "From two" || *why.Confidence != 0.8 {
		t.Errorf("got %q at %v", why.Value, *why.Confidence)
	}
	s.ask("/revise?key=k", url.Values{"value": {"Blind"}}, http.StatusUnprocessableEntity)
}

func TestFormRevisionChangesOnlyWhatWasEdited(t *testing.T) {
	s := newFormSite(t)
	s.believe("k", mind.Draft{
		Value: new("Two\nlines"), Alternatives: []string{"a\nb", "c"}, Confidence: new(0.123456), Framing: new("x\ny"), Project: new("/p"), Dir: new(t.TempDir()),
		Rules: tripwire.Rules{IfChanged: []string{"*.md"}, IfMentions: []string{"rise"}}, Stakes: []string{"money"}, Expects: []mind.Expectation{{Party: "ana", By: s.now.AddDate(0, 1, 0)}},
	})
	want := s.why("k").Content
	form := formAsSent(s.ask("/revise?key=k", nil, http.StatusOK, `<option value="money" selected>`))
	form.Set("if_mentions", "")
	s.ask("/revise?key=k", form, http.StatusSeeOther)
	if want.IfMentions = nil; !reflect.DeepEqual(s.why("k").Content, want) {
		t.Errorf("got  %+v\nwant %+v", s.why("k").Content, want)
	}
}
