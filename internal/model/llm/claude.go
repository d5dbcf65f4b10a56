package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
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

// A result is what Claude Code prints at the end of a call.
type result struct {
	Type, Subtype  string
	IsError        bool            `json:"is_error"`
	Text           *string         `json:"result"`
	Structured     json.RawMessage `json:"structured_output"`
	Errors         []any
	StopReason     string  `json:"stop_reason"`
	TerminalReason string  `json:"terminal_reason"`
	APIError       any     `json:"api_error"`
	Status         int     `json:"api_error_status"`
	Cost           float64 `json:"total_cost_usd"`
	Usage          messageUsage
	Models         map[string]any `json:"modelUsage"`
}

// resultIn finds the result, which is the last of a list when the person's settings are verbose.
func resultIn(stdout []byte) (r result, ok bool) {
	var all []json.RawMessage
	if json.Unmarshal(stdout, &all) == nil && len(all) > 0 {
		stdout = all[len(all)-1]
	}
	if json.Unmarshal(stdout, &r) != nil {
		return result{}, false
	}
	return r, r.Type == "result" || r.Text != nil || r.Structured != nil
}

func (c claude) read(ran outcome) (Reply, error) {
	r, found := resultIn(ran.stdout)
	reply := Reply{Usage: Usage{Model: c.Model, InputTokens: r.Usage.input(), OutputTokens: r.Usage.Output, CostUSD: max(r.Cost, 0)}}
	if len(r.Models) == 1 {
		for name := range r.Models {
			reply.Model = name
		}
	}
	var text string
	if r.Text != nil {
		text = *r.Text
	}
	var err error
	switch {
	case !found && ran.exit != nil:
		err = c.quoting(crashed(ran), string(ran.stderr)+" "+string(ran.stdout))
	case !found:
		err = c.quoting(Fail(NotJSON, "Claude Code printed no result"), string(ran.stdout))
	case r.IsError || ran.exit != nil || strings.HasPrefix(r.Subtype, "error"):
		if len(r.Errors) > 0 {
			text += Data(r.Errors)
		}
		err = c.quoting(r.failure(text), text)
	case bytes.HasPrefix(r.Structured, []byte("{")):
		reply.JSON = r.Structured
	case stopped(r.StopReason) != "":
		err = c.quoting(Fail(stopped(r.StopReason), ""), text)
	default: // a wrapper may pass on only the text
		reply.JSON, err = c.replyIn(text)
	}
	return reply, err
}

func crashed(ran outcome) *Error {
	if bytes.Contains(ran.stderr, []byte("unknown option")) {
		return Fail(Unavailable, "this Claude Code lacks an option that a safe call needs").remedy("run claude update")
	}
	return Fail(Rejected, "Claude Code ended with "+ran.exit.Error()+" and no result")
}

func (r result) failure(text string) *Error {
	const login = "run claude and type /login"
	switch {
	case r.Subtype == "error_max_budget_usd":
		return Fail(OverBudget, "")
	case r.Subtype == "error_max_structured_output_retries":
		return Fail(WrongShape, "after several tries")
	case r.TerminalReason == "prompt_too_long":
		return Fail(TooLong, "")
	case r.Status == 401:
		return Fail(NotLoggedIn, "HTTP 401").remedy(login + ", or check ANTHROPIC_API_KEY")
	case r.Status != 0:
		return statusFailure(r.Status, text)
	case stopped(r.StopReason) != "":
		return Fail(stopped(r.StopReason), "")
	case r.APIError == "max_output_tokens" || mentions(text, "output token maximum"):
		return Fail(CutOff, "")
	case mentions(text, "not logged in", "/login"):
		return Fail(NotLoggedIn, "").remedy(login)
	case r.APIError == "connection_failed" || mentions(text, "unable to connect", "connection error", "timed out"):
		return Fail(Unreachable, "").remedy("check the network, and that claude works by itself")
	case mentions(text, "usage limit", "hit your"):
		return Fail(RateLimited, "the subscription's allowance")
	case mentions(text, "overloaded"):
		return Fail(Overloaded, "")
	}
	return Fail(Rejected, "Claude Code reported an error")
}
