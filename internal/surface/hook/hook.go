// Package hook answers Claude Code's hook events and draws its status line.
// Whatever goes wrong, it gives up quickly and prints nothing for the agent.
package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

const (
	deadline = time.Second
	maxInput = 16 << 20

	// childVariable marks a Claude Code that we started ourselves, to call a model.
	childVariable = "MINDFUL_HARNESS_CHILD"
)

// An event has the fields of Claude Code's input that are used.
type event struct {
	Name    string `json:"hook_event_name"`
	Session string `json:"session_id"`
	Cwd     string `json:"cwd"`
	Prompt  string `json:"prompt"`
	Reply   string `json:"last_assistant_message"`
	Tool    string `json:"tool_name"`
	// Input is raw because another tool may use the same names for other types.
	Input json.RawMessage `json:"tool_input"`
}

func readEvent(stdin io.Reader) (e event, err error) {
	// A decoder stops at the end of the object, even if stdin stays open.
	if json.NewDecoder(io.LimitReader(stdin, maxInput)).Decode(&e) != nil {
		// The decoder's own error could quote the prompt.
		return event{}, errors.New("standard input is not one Claude Code event, as JSON of 16 MiB or less")
	}
	return e, nil
}

// A call is one run of the hook or the status line.
type call struct {
	event
	which   app.Options
	now     func() time.Time
	vibe    *vibe.Vibe
	glance  *app.Glance
	aside   string  // for the person, beside what the agent is told
	trouble []error // what was worked around
}

// Run answers the event on stdin from the Mind that the options name.
// Its error is only for a person to read: the exit status must be 0.
func Run(ctx context.Context, which app.Options, stdin io.Reader, stdout io.Writer) error {
	return guard(ctx, stdout, func(ctx context.Context) (string, error) {
		e, err := readEvent(stdin)
		if err != nil {
			return "", err
		}
		return answer(ctx, which, e, (*call).respond)
	})
}

// guard prints what do returns, unless it panics or overruns. In that case it
// is left behind, to end with the process.
func guard(ctx context.Context, stdout io.Writer, do func(context.Context) (string, error)) error {
	if os.Getenv(childVariable) != "" {
		return nil
	}
	type result struct {
		output string
		err    error
	}
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	done := make(chan result, 1)
	go func() {
		var r result
		defer func() {
			if cause := recover(); cause != nil {
				r = result{err: fmt.Errorf("internal error: %v", cause)}
			}
			done <- r
		}()
		reserveStack(0)
		debug.SetPanicOnFault(true) // SQLite maps a file that another process can cut short
		r.output, r.err = do(ctx)
	}()
	select {
	case r := <-done:
		if r.output != "" {
			_, _ = io.WriteString(stdout, r.output) // nobody is left to tell
		}
		return r.err
	case <-ctx.Done():
		return fmt.Errorf("gave up after %v", deadline)
	}
}

// reserveStack grows the stack while it is shallow. Left to SQLite's parser, it
// would be copied at each doubling, which takes a twentieth of a hook's time.
//
//go:noinline
func reserveStack(at int) byte {
	if at == 0 { // always, so that the room is made but not touched
		return 0
	}
	var room [40 << 10]byte
	return room[at]
}

func answer(ctx context.Context, which app.Options, e event, do func(*call, context.Context) string) (output string, err error) {
	c := &call{event: e, which: which}
	if c.now, err = app.Clock(); err != nil {
		return "", err
	}
	if c.Cwd == "" {
		if c.Cwd, err = os.Getwd(); err != nil {
			return "", err
		}
	}
	if c.vibe, err = vibe.Open(vibe.Options{Project: c.Cwd, Now: c.now, NoWait: true}); err != nil {
		return "", err
	}
	output = do(c, ctx)
	if c.glance != nil {
		c.ok(c.glance.Close())
	}
	return output, errors.Join(c.trouble...)
}

// ok notes an error. The rhythm works without a Mind, and the Mind without the rhythm.
func (c *call) ok(err error) bool {
	if err != nil {
		c.trouble = append(c.trouble, err)
	}
	return err == nil
}

// openMind reports whether there is a Mind to read.
func (c *call) openMind(ctx context.Context) bool {
	if c.glance == nil && app.ServerIn(c.which.State) == "" { // a hook never waits for a server
		open := app.OpenGlance
		if c.Name == "PostToolUse" {
			open = app.OpenGlanceAtEdit
		}
		var err error
		c.glance, err = open(ctx, app.Options{State: c.which.State, Mind: c.which.Mind, Now: c.now}, c.Cwd)
		c.ok(err)
	}
	return c.glance != nil
}

func (c *call) respond(ctx context.Context) string {
	switch c.Name {
	case "SessionStart":
		return c.reply(c.sessionStart(ctx))
	case "UserPromptSubmit":
		return c.reply(c.promptSubmit(ctx))
	case "PostToolUse":
		return c.reply(c.toolUsed(ctx))
	case "Stop":
		c.aside = c.stop()
		return c.reply("")
	case "SessionEnd":
		c.ok(forgetSession(c.Session))
		c.ok(c.vibe.EndConversation(c.Session))
	}
	return ""
}

func (c *call) reply(forAgent string) string {
	fields := map[string]any{}
	if forAgent != "" {
		fields["hookSpecificOutput"] = map[string]string{"hookEventName": c.Name, "additionalContext": forAgent}
	}
	if c.aside != "" {
		fields["systemMessage"] = c.aside
	}
	if len(fields) == 0 {
		return ""
	}
	return jsonLine(fields)
}

func jsonLine(value any) string {
	var line bytes.Buffer
	_ = json.NewEncoder(&line).Encode(value) // maps of strings always encode
	return line.String()
}
