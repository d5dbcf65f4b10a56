package mcpserver_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnAgentAnswersOnlyForItsOwnEntries(t *testing.T) {
	d := newTestUser(t)
	d.person("assume", "theirs", "The person relies on this")
	a := d.agent()
	a.call("mind_believe", `{"key":"mine","value":"One cache will do","alternatives":"[\"two\",\"none\"]","confidence":"0.7"}`)
	wants(t, a.call("mind_answer", `{"key":"mine","action":"keep"}`), `"action":"keep"`, `"confidence":0.7`)
	wants(t, a.call("mind_answer", `{"key":"mine","action":"retire"}`), `"status":"retired"`)
	a.refused("mind_answer", `{"key":"theirs","action":"retire"}`, "tell the person")
}

func TestAnAgentReadsItsOwnRepositoryAndNoOtherFolder(t *testing.T) {
	d := newTestUser(t)
	for folder, text := range map[string]string{filepath.Join(d.project, "docs"): "The quarry plan is public.", filepath.Join(d.home, "diary"): "The quarry plan is marmoset."} {
		must(t, os.MkdirAll(folder, 0o700))
		must(t, os.WriteFile(filepath.Join(folder, "plan.md"), []byte(text), 0o600))
		d.person("source", "add", "folder", folder)
	}
	d.person("sync")
	d.person("assume", "kept", "It is kept", "--if-contains", filepath.Join(d.home, "diary", "plan.md")+":quarry")
	a := d.agent()
	wants(t, a.call("mind_recall", `{"query":"quarry plan"}`)+a.call("mind_why", `{"key":"kept"}`), "is public", "plan.md:1", "!marmoset")
}

func TestAnAgentsSettingLastsForTheSessionAndRecordsNothing(t *testing.T) {
	d := newTestUser(t)
	a := d.agent()
	for _, setting := range []string{"nudges.push", "conversation.enabled", "history.enabled", "export.auto_export"} {
		a.refused("vibe_configure", `{"setting":"`+setting+`","value":true}`, "only the person")
	}
	a.call("vibe_set_mode", `{"mode":"cool-off"}`)
	wants(t, a.call("vibe_configure", `{"setting":"nudges.cooldown_minutes","value":7}`), `"value":7`, `"source":"session"`)
	if reply := a.call("vibe_nudge", `{}`); strings.Count(reply, `"rule"`) != 5 {
		t.Errorf("want the five rules that apply: %s", reply)
	}
	d.person("vibe", "break")
	wants(t, a.call("vibe_configure", `{"setting":"nudges.cooldown_minutes"}`)+a.call("mind_brief", `{}`), `"value":15`, `"mode":"off"`, `"guidance":""`)
}
