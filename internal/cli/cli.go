// Package cli is the command line. It parses, calls app, and prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/plain"
	"github.com/mindful-harness/mindful-harness/internal/when"
)

// Exit statuses.
const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2
)

// errReported fails a command that has already said what is wrong.
var errReported = errors.New("reported")

// A cli is one run of the command line.
type cli struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	style          plain.Style
	now            func() time.Time // nil for the real clock

	state   string
	json    bool
	asOf    string
	started bool // the arguments were understood
}

// Main runs one command and returns its exit status.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &cli{stdin: stdin, stdout: stdout, stderr: stderr, style: styleFor(stdout)}
	err := c.run(ctx, args)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errReported):
		return exitFailure
	case errors.Is(err, context.Canceled):
		c.warn("interrupted; what was stored so far is kept")
		return exitFailure
	}
	c.warn(err.Error() + flagHint(err))
	if fault.CodeOf(err) == fault.CodeInvalid {
		return exitUsage
	}
	return exitFailure
}

func (c *cli) run(ctx context.Context, args []string) error {
	root := c.root()
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	root.SetIn(c.stdin)
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	addBuiltins(root) // after SetOut, as completion keeps the writer it finds
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !c.started {
		return misuse(cmd, err)
	}
	return err
}

func (c *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "mindful-harness",
		Short: "Hold beliefs and decisions, and hear when evidence undercuts one",
		Long: "Mindful Harness holds your beliefs and decisions with what would reverse them,\n" +
			"reads what arrives, and tells you when something cuts against one, with the quote.",
		Example: examples(
			"demo",
			"believe runway '14 months' --alt '11 months' --alt '18 months' --revise-if 'burn over 90k'",
			"ingest ~/Mail/inbox.mbox",
			"brief"),
		Version:          version(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { c.started = true },
	}
	root.PersistentFlags().StringVar(&c.state, "state", "", "the Mind's `file` (default $MINDFUL_HARNESS_STATE, or ~/.mindful-harness/mind.db)")
	root.PersistentFlags().BoolVar(&c.json, "json", false, "print one JSON object")
	for _, group := range c.groups() {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	c.complete(root)
	return root
}

// An action is the body of a command that uses the Mind.
type action func(ctx context.Context, a *app.App, args []string) error

// withMind opens the Mind for the length of a command.
func (c *cli) withMind(do action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		a, err := app.Open(cmd.Context(), app.Options{State: c.state, Actor: mind.Human, Now: c.now})
		if err != nil {
			return err
		}
		defer func() {
			if closeErr := a.Close(); err == nil {
				err = closeErr
			}
		}()
		c.announce(a.Adopted())
		view := a
		if c.asOf != "" {
			at, err := when.End(c.asOf, a.Now(), when.Past)
			if err != nil {
				return err
			}
			view = a.AsOf(at)
		}
		return do(cmd.Context(), view, args)
	}
}

// announce tells of the one import of a Python mind.json.
func (c *cli) announce(adopted *app.Adoption) {
	if adopted == nil || adopted.Entries+adopted.Items == 0 {
		return
	}
	message := fmt.Sprintf("imported %s into %s (entries: %d, items: %d); the old file is untouched, and will not be read again",
		adopted.From, adopted.Into, adopted.Entries, adopted.Items)
	if adopted.Repairs > 0 {
		message += fmt.Sprintf("; `list` marks the %d in need of repair", adopted.Repairs)
	}
	c.warn(message)
}

// inThePast gives a reading command its --as-of flag.
func (c *cli) inThePast(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&c.asOf, "as-of", "", "show the Mind as it stood at the end of this `date`")
	return cmd
}
