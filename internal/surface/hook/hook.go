// Package hook answers Claude Code's hook events and draws its status line.
// Whatever goes wrong, it gives up quickly and prints nothing for the agent.
package hook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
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
	Agent   string `json:"agent_id"` // only from a subagent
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

// listener names whoever gets the reply. A subagent shares the conversation's id, but not what it has been told.
func (e event) listener() string { return strings.TrimSuffix(e.Session+" "+e.Agent, " ") }

// A call is one run of the hook or the status line.
type call struct {
	event
	which    app.Options
	now      func() time.Time
	vibe     *vibe.Vibe
	hookView *app.HookView
	aside    string  // for the person, beside what the agent is told
	trouble  []error // what was worked around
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
	if c.hookView != nil {
		c.ok(c.hookView.Close())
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

// view opens the Mind, if there is one, and the repository's shared entries.
func (c *call) view(ctx context.Context) *app.HookView {
	if c.hookView == nil {
		open := app.OpenHookView
		if c.Tool != "" {
			open = app.OpenHookViewAtEdit
		}
		var err error
		c.hookView, err = open(ctx, app.Options{State: c.which.State, Mind: c.which.Mind, Now: c.now}, c.Cwd)
		c.ok(err)
	}
	return c.hookView
}

func (c *call) respond(ctx context.Context) string {
	switch c.Name {
	case "SessionStart":
		return c.reply(c.sessionStart(ctx))
	case "UserPromptSubmit":
		return c.reply(c.promptSubmit(ctx))
	case "PostToolUse", "PostToolUseFailure": // a command may edit, and then fail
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

// mostListed is about as many assumptions as can fit in one message.
const mostListed = 12

// modeOf returns the working mode, or the default if it cannot be read.
func (c *call) modeOf(status vibe.Status, err error) rhythm.Mode {
	c.ok(err)
	return cmp.Or(status.Mode, rhythm.Off)
}

// letsThrough reports whether the assumption has a doubt that the mode allows to be raised.
func letsThrough(mode rhythm.Mode, a app.Assumption) bool {
	alerts := mode.Profile().Alerts
	return !a.Sound() && (alerts.All || (alerts.Tripped && a.Here && a.Doubt.Kind == mind.AlertTripped))
}

func raised(mode rhythm.Mode, all []app.Assumption) []app.Assumption {
	return slices.DeleteFunc(slices.Clone(all), func(a app.Assumption) bool { return !letsThrough(mode, a) })
}

func (c *call) sessionStart(ctx context.Context) string {
	m := message{mode: c.modeOf(c.vibe.Peek())}
	if m.mode != rhythm.Off {
		m.addMode("Working mode")
	}
	var doubted []app.Assumption
	if mistakes := c.view(ctx).Mistakes(); mistakes != nil {
		m.lines = append(m.lines, fmt.Sprintf("%s has a mistake on line %d, so it may not be tested. `mindful-harness check` explains it.", quote(mistakes[0].File, keyBytes), mistakes[0].Line))
	}
	all, total, err := c.view(ctx).Assumptions(ctx, mostListed)
	if c.ok(err); total > 0 {
		doubted = raised(m.mode, all)
		listed := slices.Concat(doubted, slices.DeleteFunc(all, func(a app.Assumption) bool { return letsThrough(m.mode, a) }))
		fitted := m.addList("This project's assumptions", listed, total, nil)
		doubted = doubted[:min(fitted, len(doubted))]
	} else if c.trouble == nil && c.view(ctx).InRepository() && app.ServerIn(c.which.State) == "" && firstTime("how-to-record") {
		m.lines = append(m.lines, "Nothing is recorded for this project. When the work comes to rest on an assumption or a decision, "+
			"record it with mind_believe or mind_decide, and you will be told when it stops holding.")
	}
	c.ok(remember(c.listener(), func(s *session) {
		s.Mode = m.mode
		s.note(listed, doubted)
	}))
	return m.String()
}

func (c *call) promptSubmit(ctx context.Context) string {
	status, err := c.vibe.Prompted()
	if !c.ok(err) { // the prompt goes uncounted, but the mode may still be readable
		if status, err = c.vibe.Peek(); err != nil {
			status.Mode = recall(c.listener()).Mode
		}
	}
	c.ok(c.vibe.Asked(c.Session, c.Prompt, status.Intent))
	if status.BreakNote != "" {
		c.aside = "Your note from the break: " + display.Line(status.BreakNote)
	}
	m := message{mode: cmp.Or(status.Mode, rhythm.Off)}
	before := recall(c.listener())
	var leanedOn, waited []app.Assumption
	if m.mode.Profile().Alerts.Tripped {
		leanedOn, err = c.view(ctx).LeanedOn(ctx, c.Prompt)
		c.ok(err)
		if m.mode != before.Mode {
			waited, _, err = c.hookView.Assumptions(ctx, 0)
			c.ok(err)
		}
	}
	leanedOn, waited = raised(m.mode, leanedOn), raised(m.mode, waited)
	if m.mode == before.Mode && len(before.unheard(leanedOn, told)) == 0 {
		return ""
	}
	return c.tell(&m, func(s *session) {
		if s.Mode != m.mode {
			s.Mode = m.mode
			m.addMode("The working mode is now")
		}
		s.note(told, m.addDoubts("This prompt may lean on something in doubt", s.unheard(leanedOn, told), nil))
		s.note(told, m.addDoubts("In doubt in this project", s.unheard(waited, listed, told), nil))
	})
}

func (c *call) toolUsed(ctx context.Context) string {
	file, changes := c.editedFile()
	if !changes {
		return ""
	}
	before := recall(c.listener())
	found, err := c.view(ctx).Edited(ctx, file, func(id string) bool { return before.heard(id, listed, told) })
	if c.ok(err); len(found.Assumptions) == 0 {
		return ""
	}
	if before.hasAny(found.Mended) { // so that the same trip is news if it comes back
		c.ok(remember(c.listener(), func(s *session) { s.forget(found.Mended) }))
	}
	var keys []string
	var tripped []app.Assumption
	for _, a := range before.unheard(found.Assumptions, listed, told) {
		if len(a.Doubt.Files) > 0 {
			a.Here = true // a file that the agent works on is its project's, wherever that is
			keys, tripped = append(keys, a.Key), append(tripped, a)
		}
	}
	if tripped == nil {
		return ""
	}
	m := message{mode: c.modeOf(c.vibe.Peek())}
	if tripped = raised(m.mode, tripped); len(tripped) == 0 {
		return ""
	}
	resting, err := c.hookView.RestingOn(ctx, keys)
	c.ok(err)
	return c.tell(&m, func(s *session) {
		tripped = s.unheard(tripped, listed, told)
		m.addDoubts("A watched file has changed; tell the person before building on these", tripped, resting)
		s.note(told, tripped) // those that did not fit too, or each command would bring more
	})
}

// editedFile reports whether the tool can change files, and which one if it says.
func (c *call) editedFile() (file string, changes bool) {
	if !slices.Contains([]string{"Edit", "Write", "MultiEdit", "NotebookEdit"}, c.Tool) {
		return "", c.Tool == "Bash" || c.Tool == "PowerShell" || c.Tool == "Agent" || c.Tool == "Task" // the last two are a subagent's whole work
	}
	var input struct {
		File     string `json:"file_path"`
		Notebook string `json:"notebook_path"`
	}
	_ = json.Unmarshal(c.Input, &input) // with no path, every watched file is tested
	return cmp.Or(input.File, input.Notebook), true
}

// tell composes a message while the session is locked, since tools run side by
// side. What cannot be remembered is not said, or it would be said for ever.
func (c *call) tell(m *message, compose func(*session)) string {
	if !c.ok(remember(c.listener(), compose)) {
		return ""
	}
	return m.String()
}

func (c *call) stop() string {
	c.ok(c.vibe.Answered(c.Session, c.Reply))
	nudge, err := c.vibe.PushedNudge()
	if !c.ok(err) || nudge == nil {
		return ""
	}
	return display.Short(nudge.Message, 500)
}
