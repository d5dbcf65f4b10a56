package vibe

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
)

func conversingUser(t *testing.T) *testUser {
	d := newTestUser(t)
	must(d.Configure(rhythm.DialogueEnabled, "true"))
	return d
}

func (d *testUser) converse(conversation string, prompts ...string) {
	for _, prompt := range prompts {
		d.wait(1)
		must(0, d.Asked(conversation, prompt, must(d.Prompted()).Intent))
		must(0, d.Answered(conversation, "Done."))
	}
}

func (d *testUser) wantDialogueFact(name, want string) {
	d.t.Helper()
	got := "unknown"
	if value, known := rhythm.Gather(d.dialogueFacts(), must(d.load(d.configuration())).State, d.now)[name]; known {
		got = fmt.Sprint(value)
	}
	if got != want {
		d.t.Errorf("%s is %s, want %s", name, got, want)
	}
}

func TestConversationsAreApartAndGoStale(t *testing.T) {
	d := conversingUser(t)
	d.converse("a", "yes", "ok")
	d.converse("b", "lgtm")
	d.wantDialogueFact("approvals_in_a_row", "1")
	d.converse("a", "go on")
	d.wantDialogueFact("approvals_in_a_row", "3")
	d.wait(30)
	d.wantDialogueFact("approvals_in_a_row", "unknown")
	d.converse("a", "yes")
	d.wantDialogueFact("approvals_in_a_row", "1")
	must(d.Configure(rhythm.DialogueEnabled, "false"))
	d.wantDialogueFact("approvals_in_a_row", "unknown")
}

func TestTheCooldownDefeatsAConversationNudge(t *testing.T) {
	d := conversingUser(t)
	d.converse("a", "yes", "ok", "go on", "lgtm", "sure")
	d.expect(4, 0, "bare_approvals")
	if !slices.ContainsFunc(d.expect(4, 0, "").Why.Trace, func(e rhythm.Evaluation) bool {
		return e.Rule == "bare_approvals" && e.DefeatedBy == "cooldown_suppression"
	}) {
		t.Error("the trace does not show the defeat")
	}
}

func TestANewAimEndsDrift(t *testing.T) {
	d := conversingUser(t)
	must(d.SetMode("build", "invoice export"))
	d.converse("a", "Export invoices", "By the way, restyle the sidebar", "Draw a logo")
	d.wantDialogueFact("turns_off_intent", "2")
	must(d.SetMode("build", "a logo"))
	d.wantDialogueFact("turns_off_intent", "unknown")
	d.converse("a", "Make it rounder")
	d.wantDialogueFact("turns_off_intent", "0")
}

func TestConversationsAreSaltedBoundedAndErased(t *testing.T) {
	d := conversingUser(t)
	for i := range mostDialogues + 2 {
		d.converse(fmt.Sprint(i), "parser")
	}
	a, _ := readDialogue(d.dialoguePath("10"))
	b, _ := readDialogue(d.dialoguePath("11"))
	if len(d.dialogueFiles()) != mostDialogues || slices.Equal(a.Turns[0].Person, b.Turns[0].Person) {
		t.Errorf("%d are kept, and one word is %v and %v", len(d.dialogueFiles()), a.Turns[0].Person, b.Turns[0].Person)
	}
	must(0, os.WriteFile(d.dialoguePath("10"), []byte(strings.Repeat("{damaged", 100)), 0o600))
	d.converse("10", "yes")
	d.wantDialogueFact("approvals_in_a_row", "1")
	must(0, d.eraseDialogue())
	if _, err := os.Stat(d.path(dialogueFolder)); !os.IsNotExist(err) {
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
			must(v.Configure(rhythm.DialogueEnabled, enabled))
			for b.Loop() {
				must(0, v.Asked("a", prompt.String(), "ship the parser"))
			}
		})
	}
}
