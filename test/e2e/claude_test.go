//go:build slow && unix

package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/testkit/claudetest"
)

const claudeAssumption = "The quarry service builds with one toolchain"

// A developer has Claude Code, the program, and a project with one assumption tied to go.mod.
type developer struct {
	*claudetest.Client
	t       *testing.T
	program string
}

func newDeveloper(t *testing.T, first claudetest.Reply, rest ...claudetest.Reply) developer {
	c := claudetest.New(t, first, rest...)
	bin := filepath.Join(c.Home, "Jo's $tools") // a name that needs quoting
	d := developer{c, t, filepath.Join(bin, "mindful-harness")}
	self, err := os.Executable()
	must(t, err)
	must(t, os.Mkdir(bin, 0o700))
	must(t, os.Symlink(self, d.program))
	must(t, os.WriteFile(filepath.Join(c.Dir, "go.mod"), []byte("module quarry\n"), 0o600))
	c.Exec("git", "init")
	c.Env = append(c.Env, asProgram+"=1")
	return d
}

func (d developer) assume(flags ...string) {
	d.Exec(d.program, append([]string{"believe", "toolchain", claudeAssumption, "--alt", "it needs two", "--alt", "it needs none", "--if-changed", "go.mod", "--project"}, flags...)...)
}

func (d developer) finds(where, text string, phrases ...string) {
	d.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			d.t.Errorf("%s lacks %q:\n%s", where, phrase, text)
		}
	}
}

// converses runs a session in which the model calls mind_why, and checks all that reaches the model.
func (d developer) converses(toolPrefix, skillPrefix string) {
	d.t.Helper()
	d.finds("the answer", d.Run("-p", "Good morning.", "--allowedTools", toolPrefix+"mind_why"), "Noted.")
	requests := d.Requests()
	d.finds("the first request", requests[0].Text(), claudeAssumption)
	result, ok := requests[len(requests)-1].ToolResult()
	if !ok {
		d.t.Errorf("the tool call failed: %s", result)
	}
	d.finds("the tool's result", result, "it needs two")

	files, err := fs.Glob(os.DirFS("../../skills"), "*/SKILL.md")
	must(d.t, err)
	for _, file := range files {
		d.finds("the list of skills", requests[0].Text(), "- "+skillPrefix+filepath.Dir(file)+": ")
		skill, err := os.ReadFile("../../skills/" + file)
		must(d.t, err)
		for _, tool := range regexp.MustCompile(`(mind|vibe)_\w+`).FindAllString(string(skill), -1) {
			if !requests[0].Offers(toolPrefix + tool) {
				d.t.Errorf("%s names %s, which the model is not offered", file, tool)
			}
		}
	}
}

func askWhy(toolPrefix string) claudetest.Reply {
	return claudetest.Reply{Tool: toolPrefix + "mind_why", Input: map[string]any{"key": "toolchain"}}
}

func TestClaudeCodeWorksAfterSetup(t *testing.T) {
	const tools = "mcp__mindful-harness__"
	d := newDeveloper(t, askWhy(tools), claudetest.Reply{Text: "Noted."})
	d.assume("--state", "work's mind.db")
	d.Exec(d.program, "setup", "claude-code", "--state", "work's mind.db")
	d.finds("mcp list", d.Run("mcp", "list"), d.program, "Connected")
	d.converses(tools, "")

	// Claude Code has since rewritten its own file.
	d.finds("a repeat", d.Exec(d.program, "setup", "claude-code", "--state", "work's mind.db"), "already set up")
	d.Exec(d.program, "setup", "claude-code", "--remove")
	d.Run("-p", "Good evening.")
	requests := d.Requests()
	if last := requests[len(requests)-1]; last.Offers(tools+"mind_why") || strings.Contains(last.Text(), claudeAssumption) || strings.Contains(last.Text(), "vibe-mode") {
		t.Errorf("something is left after --remove:\n%s", last.Text())
	}
}

func TestClaudeCodeRunsASkillFromAnotherConfigFolder(t *testing.T) {
	d := newDeveloper(t, claudetest.Reply{Tool: "mcp__mindful-harness__vibe_set_mode", Input: map[string]any{"mode": "build"}}, claudetest.Reply{Text: "Noted."})
	d.Env = append(d.Env, "CLAUDE_CONFIG_DIR="+filepath.Join(d.Home, "elsewhere"))
	d.Exec(d.program, "setup", "claude-code")
	d.Run("-p", "/vibe-mode build", "--allowedTools", "mcp__mindful-harness")
	d.finds("the prompt", d.Requests()[0].Text(), "The mode asked for: build")
	d.finds("vibe check", d.Exec(d.program, "vibe", "check", "--json"), `"mode": "build"`)
}

func TestClaudeCodeIsToldOnceThatItsEditTrippedAnAssumption(t *testing.T) {
	bash := func(command string) claudetest.Reply {
		return claudetest.Reply{Tool: "Bash", Input: map[string]any{"command": command}}
	}
	d := newDeveloper(t, bash("echo 'go 1.26' >> go.mod"), bash("cat go.mod"), claudetest.Reply{Text: "Noted."})
	d.assume()
	d.Exec(d.program, "setup", "claude-code")
	d.Run("-p", "Good morning.", "--allowedTools", "Bash")
	var mentions []int
	for _, request := range d.Requests() {
		mentions = append(mentions, strings.Count(request.Text(), claudeAssumption))
	}
	if len(mentions) != 3 || mentions[1] != mentions[0]+1 || mentions[2] != mentions[1] {
		t.Errorf("the requests mention the assumption %v times, want one more after the edit and no more after that", mentions)
	}
}

func TestClaudeCodeInstallsThePlugin(t *testing.T) {
	const tools = "mcp__plugin_mindful-harness_mindful-harness__"
	d := newDeveloper(t, askWhy(tools), claudetest.Reply{Text: "Noted."})
	d.Env = append(d.Env, "PATH="+filepath.Dir(d.program)+":"+os.Getenv("PATH"))
	repository, err := filepath.Abs("../..")
	must(t, err)
	for _, manifest := range []string{".", ".claude-plugin/plugin.json"} {
		d.finds("plugin validate", d.Run("plugin", "validate", filepath.Join(repository, manifest)), "Validation passed")
	}
	d.assume()
	d.Run("plugin", "marketplace", "add", repository)
	d.Run("plugin", "install", "mindful-harness@mindful-harness")
	d.converses(tools, "mindful-harness:")
}

func TestClaudeCodeHearsOfAForbiddenImport(t *testing.T) {
	const warning = "has text that it must not have"
	add := claudetest.Reply{Tool: "Bash", Input: map[string]any{"command": "echo 'import requests' > client.py"}}
	failing := claudetest.Reply{Tool: "Bash", Input: map[string]any{"command": "echo 'import requests' > client.py; exit 3"}}
	delegate := claudetest.Reply{Tool: "Agent", Input: map[string]any{"description": "Write it", "prompt": "Write the client.", "subagent_type": "general-purpose", "run_in_background": false}}
	for name, replies := range map[string][]claudetest.Reply{
		"a command": {add}, "a failing command": {failing}, "a subagent": {delegate, add, {Text: "Written."}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDeveloper(t, replies[0], append(replies[1:], claudetest.Reply{Text: "Noted."})...)
			d.Exec(d.program, "assume", "We use httpx", "--if-contains", "**/*.py:import requests", "--shared", "--state", "elsewhere.db")
			d.Exec(d.program, "setup", "claude-code")
			d.Run("-p", "Good morning.", "--allowedTools", "Bash,Agent")
			requests := d.Requests()
			if first := requests[0].Text(); strings.Contains(first, warning) || strings.Contains(first, "Working mode") {
				t.Errorf("the session starts with a warning or a mode:\n%s", first)
			}
			d.finds("the main agent's last request", requests[len(requests)-1].Text(), "Good morning.", warning, "client.py:1")
		})
	}
}
