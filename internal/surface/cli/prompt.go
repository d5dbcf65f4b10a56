package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/term"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
)

// A want is how the command line asks for a field that a lock needs.
type want struct {
	flag     string
	question string
	fill     func(d *mind.Draft, answer string)
}

var wants = map[string]want{
	"value":        {"", "What is it?", func(d *mind.Draft, s string) { d.Value = &s }},
	"alternatives": {"--alt TEXT", "What else could be so?", func(d *mind.Draft, s string) { d.Alternatives = append(d.Alternatives, s) }},
	"rejected":     {"--over OPTION", "What did you pass over?", func(d *mind.Draft, s string) { d.Alternatives = append(d.Alternatives, s) }},
	"revise_if":    {"--revise-if TEXT", "What would reverse it?", func(d *mind.Draft, s string) { d.ReviseIf = append(d.ReviseIf, s) }},
	"next":         {"--next STEP", "What is the step after this one?", func(d *mind.Draft, s string) { d.Next = &s }},
	"enables":      {"--enables TEXT", "What would it make possible?", func(d *mind.Draft, s string) { d.Enables = &s }},
	"connects":     {"--connects THING", "What does it connect?", func(d *mind.Draft, s string) { d.Connects = append(d.Connects, s) }},
	"approve":      {flag: "--approve"},
	"quote":        {flag: "--quote TEXT"},
}

// flagHint names the flags that would mend a broken lock.
func flagHint(err error) string {
	var flags []string
	for _, field := range fault.MissingFrom(err) {
		if flag := wants[field].flag; flag != "" {
			flags = append(flags, flag)
		}
	}
	if flags == nil {
		return ""
	}
	return " with " + strings.Join(flags, " and ")
}

// hold makes the change, asking a person at a terminal for whatever a lock still needs.
func (c *cli) hold(ctx context.Context, a *app.App, h app.Holding) (app.Changed, error) {
	told := ""
	for {
		changed, err := a.Hold(ctx, h)
		lock, _ := errors.AsType[*fault.Error](err)
		if lock == nil || lock.Missing == nil || !c.interactive() {
			return changed, err
		}
		switch told {
		case "":
			c.tell("First, " + lock.Cause + ". A blank answer gives up.")
			if why, err := a.Why(ctx, h.Key); err == nil && h.Draft.Alternatives == nil {
				h.Draft.Alternatives = why.Alternatives // so that an answer adds to them
			}
		case lock.Cause:
			c.tell("You have given that already.")
		}
		told = lock.Cause
		want := wants[lock.Missing[0]]
		answer, askErr := c.ask(want.question)
		if askErr != nil || answer == "" {
			return changed, cmp.Or(askErr, err)
		}
		want.fill(&h.Draft, answer)
	}
}

// tell says something to the person who is being asked.
func (c *cli) tell(message string) {
	fmt.Fprint(c.stderr, styleFor(c.stderr).Paragraph("", "", display.Line(message), nil))
}

// confirm asks a question whose answer is no unless it is plainly yes.
func (c *cli) confirm(question string) bool {
	answer, err := c.ask(question + " [y/N]")
	return err == nil && (strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"))
}

// askConfidence asks until it has a confidence, or nil to leave the present one.
func (c *cli) askConfidence(present float64) (*float64, error) {
	for {
		answer, err := c.ask(fmt.Sprintf("How sure, from 0 to 1? (Enter leaves %.2f)", present))
		if err != nil || answer == "" {
			return nil, err
		}
		confidence, err := validate.ParseConfidence(answer)
		if err == nil {
			return confidence, nil
		}
		c.warn(err.Error())
	}
}

// interactive reports whether there is a person to ask.
func (c *cli) interactive() bool {
	if c.caller != nil {
		return c.caller.Asks && !c.json
	}
	_, in := terminal(c.stdin)
	_, out := terminal(c.stderr)
	return in && out && !c.json
}

// raw runs read with the terminal passing on each key as it is pressed.
func (c *cli) raw(read func() (string, error)) (string, error) {
	fd, _ := terminal(c.stdin)
	saved, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, saved) }() // nothing more can be done for it
	return read()
}

// ask reads one line. Ctrl-C and Ctrl-D cancel the command.
func (c *cli) ask(question string) (string, error) {
	if c.caller != nil {
		return c.askCaller(question)
	}
	answer, err := c.raw(term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{c.stdin, c.stderr}, question+" ").ReadLine)
	if err != nil {
		fmt.Fprintln(c.stderr)
		return "", context.Canceled
	}
	return strings.TrimSpace(answer), nil
}

// choose offers choices written like "[k]eep", and returns the key that was pressed.
func (c *cli) choose(choices ...string) (string, error) {
	menu := strings.Join(choices, "  ")
	if c.caller != nil {
		return c.askCaller(menu, choices...)
	}
	fmt.Fprint(c.stderr, "\n"+menu+" ")
	key, err := c.raw(func() (string, error) {
		// Only lower case counts, because arrow keys arrive as sequences that end in a capital.
		for pressed := make([]byte, 1); ; {
			if _, err := io.ReadFull(c.stdin, pressed); err != nil {
				return "", err
			}
			const ctrlC, ctrlD = 3, 4
			if pressed[0] == ctrlC || pressed[0] == ctrlD {
				return "q", nil
			}
			if strings.Contains(menu, "["+string(pressed)+"]") {
				return string(pressed), nil
			}
		}
	})
	fmt.Fprintln(c.stderr, key)
	return key, err
}
