package vibe

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
)

func talkingDesk(t *testing.T) *desk {
	d := newDesk(t)
	must(d.Configure(rhythm.TalkEnabled, "true"))
	return d
}

func (d *desk) converse(conversation string, prompts ...string) {
	for _, prompt := range prompts {
		d.wait(1)
		must(0, d.Asked(conversation, prompt, must(d.Prompted()).Intent))
		must(0, d.Answered(conversation, "Done."))
	}
}

func (d *desk) wantTalkFact(name, want string) {
	d.t.Helper()
	got := "unknown"
	if value, known := rhythm.Gather(d.talkFacts(), must(d.load(d.configuration())).State, d.now)[name]; known {
		got = fmt.Sprint(value)
	}
	if got != want {
		d.t.Errorf("%s is %s, want %s", name, got, want)
	}
}

func TestConversationsAreApartAndGoStale(t *testing.T) {
	d := talkingDesk(t)
	d.converse("a", "yes", "ok")
	d.converse("b", "lgtm")
	d.wantTalkFact("approvals_in_a_row", "1")
	d.converse("a", "go on")
	d.wantTalkFact("approvals_in_a_row", "3")
	d.wait(30)
	d.wantTalkFact("approvals_in_a_row", "unknown")
	d.converse("a", "yes")
	d.wantTalkFact("approvals_in_a_row", "1")
	must(d.Configure(rhythm.TalkEnabled, "false"))
	d.wantTalkFact("approvals_in_a_row", "unknown")
}

func TestTheCooldownDefeatsAConversationNudge(t *testing.T) {
	d := talkingDesk(t)
	d.converse("a", "yes", "ok", "go on", "lgtm", "sure")
	d.expect(4, 0, "bare_approvals")
	if !slices.ContainsFunc(d.expect(4, 0, "").Why.Trace, func(e rhythm.Evaluation) bool {
		return e.Rule == "bare_approvals" && e.DefeatedBy == "cooldown_suppression"
	}) {
		t.Error("the trace does not show the defeat")
	}
}

func TestANewAimEndsDrift(t *testing.T) {
	d := talkingDesk(t)
	must(d.SetMode("build", "invoice export"))
	d.converse("a", "Export invoices", "By the way, restyle the sidebar", "Draw a logo")
	d.wantTalkFact("turns_off_intent", "2")
	must(d.SetMode("build", "a logo"))
	d.wantTalkFact("turns_off_intent", "unknown")
	d.converse("a", "Make it rounder")
	d.wantTalkFact("turns_off_intent", "0")
}

func TestConversationsAreSaltedBoundedAndErased(t *testing.T) {
	d := talkingDesk(t)
	for i := range mostTalks + 2 {
		d.converse(fmt.Sprint(i), "parser")
	}
	a, _ := readTalk(d.talkPath("10"))
	b, _ := readTalk(d.talkPath("11"))
	if len(d.talkFiles()) != mostTalks || slices.Equal(a.Turns[0].Person, b.Turns[0].Person) {
		t.Errorf("%d are kept, and one word is %v and %v", len(d.talkFiles()), a.Turns[0].Person, b.Turns[0].Person)
	}
	must(0, os.WriteFile(d.talkPath("10"), []byte(strings.Repeat("{damaged", 100)), 0o600))
	d.converse("10", "yes")
	d.wantTalkFact("approvals_in_a_row", "1")
	must(0, d.eraseTalk())
	if _, err := os.Stat(d.path(talkFolder)); !os.IsNotExist(err) {
		t.Errorf("the folder is still there: %v", err)
	}
}

func BenchmarkAsked(b *testing.B) {
	var prompt strings.Builder
	for i := range 200 {
		fmt.Fprintf(&prompt, "the part%d ", i)
	}
	for _, enabled := range []string{"false", "true"} {
		b.Run(enabled, func(b *testing.B) {
			v := must(Open(Options{Dir: b.TempDir() + "/vibe"}))
			must(v.Configure(rhythm.TalkEnabled, enabled))
			for b.Loop() {
				must(0, v.Asked("a", prompt.String(), "ship the parser"))
			}
		})
	}
}
