package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/testkit/browsertest"
)

func TestALiveUpdateKeepsFocusAndTyping(t *testing.T) {
	r := newReader(t)
	r.believe("sure", "We will win", mind.Draft{Confidence: new(0.95)})
	tab := browsertest.New(t)
	tab.Open(r.server.URL)
	tab.TabTo("What would change your mind?")
	tab.Type("a lost pilot")

	r.tripped("fees")
	r.changes <- struct{}{}
	tab.Sees("your fee rises to 2.9%")
	if got := tab.Eval("document.activeElement.value"); got != "a lost pilot" {
		t.Errorf("the focused field holds %q", got)
	}
	if got := tab.Eval(`document.getElementById("announcer").textContent`); got != "Updated: 2 things need you" {
		t.Errorf("announced %q", got)
	}
}

func TestAPassageCanAnswerAQuestion(t *testing.T) {
	r := newReader(t)
	const answer = "Bakeries take few orders on Tuesdays because the flour comes then."
	r.ok(r.app.Hold(r.Context(), app.Holding{Kind: mind.Question, Key: "q", Draft: mind.Draft{Value: new("Why do bakeries take few orders on Tuesdays?")}}))
	r.receive(answer)
	tab := browsertest.New(t)
	tab.Open(r.server.URL + "/passages")
	tab.Press("This answers it")
	tab.Sees("Nothing to judge")
	if got := r.why("q").Answer; got != answer {
		t.Errorf("the answer is %q", got)
	}
}

func TestADoubleClickIsOneActionAndKeepsThePlace(t *testing.T) {
	r := newReader(t)
	for i, place := range strings.Fields("ovens tills vans sinks mixers scales") {
		r.believe(place, fmt.Sprintf("Bakeries need offline mode near the %s", place), mind.Draft{})
		r.receive(fmt.Sprintf("%d bakeries say they need offline mode near their %s.", i+2, place))
	}
	awaiting := func() int {
		status, err := r.app.Status(r.Context())
		r.ok(nil, err)
		return status.Awaiting
	}
	before, tab := awaiting(), browsertest.New(t)
	tab.Open(r.server.URL + "/passages")
	tab.Eval(`[...document.querySelectorAll("button[value=supported]")][4].ariaLabel = "The fifth"`)
	tab.DoubleClick("The fifth", `document.querySelector(".notice") && !document.querySelector("[aria-label='The fifth']")`)
	tab.Eval("window.settled = false, setTimeout(() => window.settled = true, 300)")
	tab.Until("window.settled")
	if judged := before - awaiting(); judged != 1 {
		t.Errorf("%d passages were judged", judged)
	}
	if tab.Eval(`scrollY > 0 && Boolean(document.activeElement.closest("article"))`) != "true" {
		t.Errorf("the page is at %s, with the focus on %s", tab.Eval("scrollY"), tab.Eval("document.activeElement.tagName"))
	}
}

func TestTypingOutlastsAChangeOfKind(t *testing.T) {
	r := newReader(t)
	r.believe("rent", "Rent stays flat", mind.Draft{})
	tab := browsertest.New(t)
	tab.Open(r.server.URL + "/new?kind=belief")
	tab.Click("What do you believe")
	tab.Type("We stay in the old mill")
	tab.Click("What else could be true")
	tab.Type("Move\rBuild")
	tab.Click("Question")
	tab.Sees("Add a question")
	tab.Click("Decision")
	if tab.Value("What did you decide") != "We stay in the old mill" || tab.Value("What did you pass over") != "Move\nBuild" {
		t.Error("what was typed is gone")
	}
	tab.Eval(`pick.value = "rent", pick.dispatchEvent(new Event("change", {bubbles: true}))`)
	if got := tab.Eval(`document.getElementById("f-rests_on").value`); got != "rent" {
		t.Errorf("it rests on %q", got)
	}
}

func TestAnOpenConfirmationStaysWithItsSource(t *testing.T) {
	r := newReader(t)
	add := func(name string) {
		r.ok(r.app.AddSource(r.Context(), source.Spec{Kind: source.Folder, Name: name, Location: t.TempDir()}, 0))
	}
	add("notes")
	tab := browsertest.New(t)
	tab.Open(r.server.URL + "/sources")
	tab.Click("Remove notes")
	add("archive")
	r.changes <- struct{}{}
	tab.Sees("archive")
	tab.Click("Yes, remove it")
	tab.Sees("Removed notes")
}

func TestDroppedFilesProposeEntries(t *testing.T) {
	r := newReader(t)
	tab := browsertest.New(t)
	tab.Open(r.server.URL)
	tab.Eval(`(dataTransfer => {
		dataTransfer.items.add(new File(["# Assumptions\n\n- The rent stays flat.\n- Lorries stay dear.\n"], "plan.md"));
		document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
	})(new DataTransfer())`)
	tab.Click("Propose entries from them")
	tab.Sees("2 proposals")
	tab.Click("Never")
	tab.Click("Save these answers")
	tab.Sees("Took 1 proposal")
	if page := r.open("/mind", "Lorries stay dear"); strings.Contains(page, "rent stays") {
		t.Error("what was turned down is held")
	}
}
