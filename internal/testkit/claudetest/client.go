package claudetest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// patience ends a run that hangs.
const patience = 3 * time.Minute

// A Client is Claude Code with a home of its own, talking only to its Model.
type Client struct {
	*Model
	Program string   // the claude binary
	Home    string   // an empty home folder
	Dir     string   // an empty project, where it runs
	Env     []string // its whole environment; a later entry wins

	t testing.TB
}

// New finds Claude Code on PATH, or skips the test. The model answers with the replies.
func New(t testing.TB, first Reply, rest ...Reply) *Client {
	t.Helper()
	program, err := exec.LookPath("claude")
	if err != nil {
		t.Skip("Claude Code is not on PATH")
	}
	c := &Client{Model: NewModel(t, first, rest...), Program: program, Home: scratch(t), Dir: scratch(t), t: t}
	c.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + c.Home, "USERPROFILE=" + c.Home, "TMPDIR=" + scratch(t),
		"ANTHROPIC_BASE_URL=" + c.URL, "ANTHROPIC_API_KEY=not-a-real-key",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=0",
	}
	return c
}

// scratch makes a folder, named as Claude Code will name it.
func scratch(t testing.TB) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Run runs Claude Code and returns its standard output. The test fails if it does.
func (c *Client) Run(args ...string) string {
	c.t.Helper()
	return c.Exec(c.Program, args...)
}

// Exec is Run for another program, in the same folder and environment.
func (c *Client) Exec(program string, args ...string) string {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = c.Dir, c.Env, &stderr, 10*time.Second
	out, err := cmd.Output()
	if err != nil {
		c.t.Fatalf("%s %q: %v\n%s%s", filepath.Base(program), args, err, out, &stderr)
	}
	return string(out)
}

// Adopt makes c.Env the test's own environment, for code that starts Claude Code
// itself. Nothing is left that could name a real login or another address.
func (c *Client) Adopt() {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); name != "" && !strings.EqualFold(name, "SystemRoot") {
			c.t.Setenv(name, "") // so that it is put back
			_ = os.Unsetenv(name)
		}
	}
	for _, setting := range c.Env {
		name, value, _ := strings.Cut(setting, "=")
		c.t.Setenv(name, value)
	}
}
