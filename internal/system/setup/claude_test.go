//go:build unix

package setup

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"
)

func TestOnlyUneditedSkillsAreReplacedOrRemoved(t *testing.T) {
	h := newHome(t)
	const written, edited, outdated = ".claude/skills/mind/SKILL.md", ".claude/skills/vibe/SKILL.md", ".claude/skills/challenge/SKILL.md"
	h.write(written, "My own.")
	h.write(outdated, string(stamped([]byte("An earlier version.\n"))))
	h.run(Options{Client: "claude-code", Program: program})
	if got := h.files()[outdated]; !strings.Contains(got, "mind_why") {
		t.Errorf("an earlier version stayed: %q", got)
	}
	want := map[string]string{written: "My own.", edited: h.files()[edited] + "Be terse.\n", ".claude.json": "{}\n", ".claude/settings.json": "{}\n"}
	h.write(edited, want[edited])
	h.run(Options{Client: "claude-code", Program: program})
	if report := h.run(Options{Client: "claude-code", Remove: true}); len(report.Notes) != 2 || !maps.Equal(h.files(), want) {
		t.Errorf("notes: %q, files: %q", report.Notes, h.files())
	}
}

func TestAShellGetsEachPathAsOneWord(t *testing.T) {
	h := newHome(t)
	const odd = `it's "a" $HOME; ` + "`b` \\ é"
	p := plan{Options: Options{Program: h.write(odd+"/echo", "#!/bin/sh\nprintf '%s|' \"$@\"\n"), State: "/" + odd}}
	h.must(os.Chmod(p.Program, 0o700))
	line := p.shellLine("hook")
	if out, err := exec.Command("sh", "-c", line).Output(); err != nil || string(out) != "hook|--state|/"+odd+"|" {
		t.Errorf("%s gave %q, %v", line, out, err)
	}
	if !runs(line, []string{p.Program}, "hook") || runs(line, []string{program}, "hook") {
		t.Errorf("%s should be ours only when it names our program", line)
	}
}

func TestATemporaryBuildIsCalledOut(t *testing.T) {
	h := newHome(t)
	for path, want := range map[string]int{
		"/tmp/go-build123/b001/exe/mindful-harness":                    1,
		"/cache/ab/" + strings.Repeat("ab", 32) + "-d/mindful-harness": 1,
		"/src/go-builder/mindful-harness":                              0,
	} {
		if notes := h.run(Options{Client: "cursor", Program: path}).Notes; len(notes) != want {
			t.Errorf("%s: notes are %q, want %d", path, notes, want)
		}
	}
}

func TestThePluginHasTheSameHooks(t *testing.T) {
	h := newHome(t)
	h.run(Options{Client: "claude-code", Program: name})
	manifest, err := os.ReadFile("../../../.claude-plugin/plugin.json")
	h.must(err)
	var plugin, settings struct{ Hooks map[string]any }
	h.must(json.Unmarshal(manifest, &plugin))
	h.must(json.Unmarshal([]byte(h.files()[".claude/settings.json"]), &settings))
	if len(plugin.Hooks) != 5 || !reflect.DeepEqual(plugin, settings) {
		t.Errorf("the plugin has %v, and setup writes %v", plugin, settings)
	}
}
