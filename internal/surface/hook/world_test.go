package hook

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

// A world is an empty home folder with one repository in it.
type world struct {
	*testing.T
	home, repo string
}

func newWorld(t *testing.T) world {
	home, err := filepath.EvalSymlinks(t.TempDir())
	w := world{t, home, filepath.Join(home, "repo")}
	w.must(err)
	for name, value := range map[string]string{
		"HOME": home, "USERPROFILE": home, "MINDFUL_HARNESS_STATE": "", childVariable: "", "MINDFUL_HARNESS_NOW": "2026-12-07T09:00:00Z",
	} {
		t.Setenv(name, value)
	}
	w.write(".git/HEAD", "")
	w.write("go.mod", "go 1.22")
	return w
}

func (w world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w world) state() string { return filepath.Join(w.home, ".mindful-harness", "mind.db") }

func (w world) write(name, content string) string {
	path := filepath.Join(w.repo, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (w world) as(actor mind.Actor, do func(*app.App) (any, error)) {
	w.Helper()
	a, err := app.Open(w.Context(), app.Options{Actor: actor})
	w.must(err)
	defer a.Close()
	_, err = do(a)
	w.must(err)
}

func (w world) believe(actor mind.Actor, key, value string, d mind.Draft) {
	w.Helper()
	d.Value, d.Alternatives = &value, []string{"not so", "too early to say"}
	w.as(actor, func(a *app.App) (any, error) {
		return a.Hold(w.Context(), app.Holding{Kind: mind.Belief, Key: key, Draft: d})
	})
}

func (w world) watching(globs ...string) mind.Draft {
	return mind.Draft{Dir: &w.repo, Rules: tripwire.Rules{IfChanged: globs}}
}

func (w world) vibe() *vibe.Vibe {
	now, err := app.Clock()
	w.must(err)
	v, err := vibe.Open(vibe.Options{Now: now})
	w.must(err)
	return v
}

func (w world) mode(name string) {
	_, err := w.vibe().SetMode(name, "")
	w.must(err)
}

func (w world) event(name string, fields map[string]any) *bytes.Reader {
	all := map[string]any{"hook_event_name": name, "session_id": "../one", "cwd": w.repo}
	for field, value := range fields {
		all[field] = value
	}
	data, err := json.Marshal(all)
	w.must(err)
	return bytes.NewReader(data)
}

// send returns what an event shows to the agent or, for Stop, to the person.
func (w world) send(name string, fields map[string]any) string {
	w.Helper()
	var out bytes.Buffer
	w.must(Run(w.Context(), app.Options{}, w.event(name, fields), &out))
	if out.Len() == 0 {
		return ""
	}
	var reply struct {
		SystemMessage      string
		HookSpecificOutput struct{ HookEventName, AdditionalContext string }
	}
	decoder := json.NewDecoder(&out)
	decoder.DisallowUnknownFields()
	w.must(decoder.Decode(&reply))
	if name == "Stop" {
		return reply.SystemMessage
	}
	if got := reply.HookSpecificOutput; got.HookEventName != name || len(got.AdditionalContext) > budget {
		w.Errorf("the reply to %s is misnamed or too long: %+v", name, got)
	}
	return reply.HookSpecificOutput.AdditionalContext
}

func (w world) start() string { return w.send("SessionStart", nil) }

func (w world) prompt(text string) string {
	return w.send("UserPromptSubmit", map[string]any{"prompt": text})
}

func (w world) tool(name, field, value string) string {
	return w.send("PostToolUse", map[string]any{"tool_name": name, "tool_input": map[string]string{field: value}})
}

func (w world) editGoMod(content string) string {
	return w.tool("Edit", "file_path", w.write("go.mod", content))
}

func (w world) status() string {
	var out strings.Builder
	w.must(Statusline(w.Context(), app.Options{}, w.event("", nil), &out))
	return out.String()
}

// says checks that got has each text, and lacks each that starts with "!". With none, it must be empty.
func (w world) says(got string, texts ...string) {
	w.Helper()
	if len(texts) == 0 && got != "" {
		w.Errorf("want silence, got:\n%s", got)
	}
	for _, text := range texts {
		if bare, unwanted := strings.CutPrefix(text, "!"); strings.Contains(got, bare) == unwanted {
			w.Errorf("want %q of:\n%s", text, got)
		}
	}
}
