// Package cli is the command line. It parses, calls app, and prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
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
	style          display.Style
	now            func() time.Time // nil for the real clock

	caller *caller // nil unless a server runs this for another machine

	state   string
	mind    string
	json    bool
	asOf    string
	apart   bool // the Mind is a program's, and follows no repository that the program happens to run in
	started bool // the arguments were understood
}

// Run runs the program with this process's arguments, streams and signals, and returns its exit status.
func Run() int {
	if Hook(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr) {
		return 0
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop. A second one ends the process as usual.
	context.AfterFunc(ctx, stop)
	return Main(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

// Main runs one command and returns its exit status.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &cli{stdin: stdin, stdout: stdout, stderr: stderr, style: styleFor(stdout)}
	return c.exit(c.run(ctx, args))
}

// exit says what went wrong, if that has not been said, and returns the status for it.
func (c *cli) exit(err error) int {
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errReported):
		return exitFailure
	case errors.Is(err, errMisused):
		return exitUsage
	case errors.Is(err, context.Canceled):
		c.warn("interrupted; what was stored so far is kept")
		return exitFailure
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == os.Stdout.Name() {
		err = private.Explain(err)
	}
	c.warn(err.Error() + flagHint(err))
	if fault.CodeOf(err) == fault.CodeInvalid {
		return exitUsage
	}
	return exitFailure
}

func (c *cli) run(ctx context.Context, args []string) error {
	root := c.root()
	c.complete(root) // cobra keeps these for the life of the process, so a server's runs go without
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		c.started = true
		c.divert(cmd, args)
	}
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
			"init",
			"assume 'Our card fee stays at 1.9%'",
			"ingest ~/Mail/inbox.mbox",
			"brief"),
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVar(&c.state, "state", "", "the Mind's `file`, or a postgres:// or https:// address (default $MINDFUL_HARNESS_STATE, or ~/.mindful-harness/mind.db)")
	root.PersistentFlags().StringVar(&c.mind, "mind", "", "the `name` of one of several Minds there (default $MINDFUL_HARNESS_MIND, or default)")
	root.PersistentFlags().BoolVar(&c.json, "json", false, "print one JSON object")
	for _, group := range c.groups() {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, cmd := range group.commands {
			cmd.GroupID, cmd.SuggestFor = group.title, strings.Fields(otherNames[cmd.Name()])
			root.AddCommand(cmd)
		}
	}
	return root
}

// An action is the body of a command that uses the Mind.
type action func(ctx context.Context, a *app.App, args []string) error

// withMind opens the Mind for the length of a command.
func (c *cli) withMind(do action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		if c.caller != nil {
			return c.inView(cmd.Context(), c.caller.app, do, args)
		}
		a, err := app.Open(cmd.Context(), app.Options{State: c.state, Mind: c.mind, Actor: mind.Human, Now: c.now})
		if err != nil {
			return err
		}
		defer func() {
			if closeErr := a.Close(); err == nil {
				err = closeErr
			}
		}()
		c.announce(a.Adopted())
		if err := c.follow(cmd, a); err != nil {
			return err
		}
		return c.inView(cmd.Context(), a, do, args)
	}
}

// inView runs an action on the Mind as of the chosen moment.
func (c *cli) inView(ctx context.Context, a *app.App, do action, args []string) error {
	if c.asOf != "" {
		at, err := when.End(c.asOf, a.Now(), when.Past)
		if err != nil {
			return err
		}
		a = a.AsOf(at)
	}
	err := do(ctx, a, args)
	if err != nil && len(args) > 0 {
		return withNearKeys(ctx, a, args[0], err)
	}
	return err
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

const upkeep = "Upkeep"

// A group is a heading in the help, with its commands.
type group struct {
	title    string
	commands []*cobra.Command
}

func (c *cli) groups() []group {
	return []group{
		{"Start here", []*cobra.Command{c.firstRun(), c.demo(), c.harvest(), c.ingest(), c.brief(), c.review()}},
		{"Hold something", c.holdCommands()},
		{"Respond", slices.Concat(c.respondCommands(), []*cobra.Command{c.accept(), c.judge(), c.challenge(), c.undo(), c.act()})},
		{"Look", []*cobra.Command{
			c.status(), c.alerts(), c.alarms(), c.drift(), c.vitals(), c.list(), c.why(), c.items(), c.recall(),
			c.categories(), c.adage(), c.show(), c.check(),
		}},
		{"Always on", []*cobra.Command{c.source(), c.sync(), c.serve(), c.notify(), c.service()}},
		{"Teams", []*cobra.Command{c.minds(), c.token(), c.worker()}},
		{"With a model", []*cobra.Command{c.meaning(), c.distill(), c.investigate(), c.hands(), c.jobs(), c.usage()}},
		{"Agents and rhythm", []*cobra.Command{c.setup(), c.agents(), c.vibe(), c.pulse(), c.mcp(), c.api(), c.hook(), c.statusline()}},
		{upkeep, []*cobra.Command{c.config(), c.export(), c.importFile(), c.backup(), c.doctor(), c.forget(), c.reset(), c.version()}},
	}
}

// Tree returns every command with its flags, to be looked at and not run.
func Tree() *cobra.Command {
	root := new(cli).root()
	addBuiltins(root)
	return root
}
