package web_test

import (
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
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
