package llm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	childVariable = "MINDFUL_HARNESS_CHILD"

	// preface keeps a prompt that starts with a slash from being run as a command.
	preface = "The task follows.\n\n"
)

// claude calls the Claude Code program.
type claude struct{ Config }

func newClaude(c Config) (Model, error) {
	if variable(childVariable) != "" {
		return nil, Fail(Unavailable, "one model call may not start another").remedy("if this is not inside one, unset " + childVariable)
	}
	name := cmp.Or(c.Binary, "claude")
	path, err := exec.LookPath(name)
	if err == nil {
		c.Binary, err = filepath.Abs(path) // the child runs in another folder
	}
	if err != nil {
		return nil, Fail(Unavailable, fmt.Sprintf("Claude Code was not found as %q", name)).
			remedy("install it, set CLAUDE_BINARY to its path, or choose another model.provider")
	}
	return claude{c}, nil
}

func (c claude) Complete(ctx context.Context, r Request) (Reply, error) {
	none := Reply{Usage: Usage{Model: c.Model}}
	schema, err := adapt(r, nil)
	if err != nil {
		return none, err
	}
	private, err := os.MkdirTemp("", "mindful-harness-")
	if err != nil {
		return none, noFolder(err)
	}
	defer os.RemoveAll(private)
	system, folder := filepath.Join(private, "system.txt"), filepath.Join(private, "work")
	if err := cmp.Or(os.WriteFile(system, []byte(r.System), 0o600), os.Mkdir(folder, 0o700)); err != nil {
		return none, noFolder(err)
	}
	args := []string{
		"-p", "--safe-mode", "--strict-mcp-config", "--tools", "", "--system-prompt-file", system,
		"--model", c.Model, "--no-session-persistence", "--output-format", "json", "--json-schema", string(schema),
	}
	if c.MaxCostUSD > 0 {
		args = append(args, "--max-budget-usd", strconv.FormatFloat(c.MaxCostUSD, 'f', -1, 64))
	}
	// Even with no tools, @path would send that file.
	prompt := preface + strings.ReplaceAll(r.Prompt, "@", `\u0040`)
	ran, err := c.run(ctx, args, folder, prompt)
	if err != nil {
		return none, err
	}
	return c.read(ran)
}

func noFolder(err error) error {
	return Fail(Unavailable, "no folder for Claude Code to run in: "+err.Error()).remedy("check that the temporary folder exists and has room")
}

// childEnvironment adds the safeguards to what the child inherits. Of two settings, the later wins.
func childEnvironment(inherited []string) []string {
	env := slices.DeleteFunc(inherited, func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return name == "OPENAI_API_KEY" || name == "CLAUDECODE" // another provider's key, and the mark of an outer session
	})
	tries := retries
	if n, err := strconv.Atoi(variable("CLAUDE_CODE_MAX_RETRIES")); err == nil {
		tries = min(max(n, 0), retries)
	}
	return append(env, childVariable+"=1", "CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_MAX_RETRIES="+strconv.Itoa(tries))
}
