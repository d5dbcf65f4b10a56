package cli

import (
	"context"
	"errors"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/surface/hook"
)

func (c *cli) hook() *cobra.Command {
	return c.neverFailing(&cobra.Command{
		Use: "hook", Short: "Answer one Claude Code event on standard input",
		Long: "Tell an agent this project's assumptions, which are in doubt, and the working mode.\n" +
			"Claude Code runs this after `setup claude-code`. It always exits with 0, within a second.",
		Example: examples("hook < event.json"),
	})
}

func (c *cli) statusline() *cobra.Command {
	cmd := c.neverFailing(&cobra.Command{
		Use: "statusline", Short: "Print the mode, the active time and the open doubts on one line",
		Long:    "Print a line for Claude Code's status bar. It does not count as activity, and always exits with 0.",
		Example: examples("statusline"),
	})
	inWords := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var line strings.Builder
		if !slices.Contains(args, "--json") || !(&cli{stdin: c.stdin, stdout: &line, stderr: c.stderr}).runHook(cmd.Context(), append([]string{cmd.Name()}, args...)) {
			return inWords(cmd, args)
		}
		return writeJSON(c.stdout, map[string]string{"line": strings.TrimSpace(line.String())})
	}
	return cmd
}

// neverFailing takes a command's arguments out of cobra's hands, since a usage
// error exits with 2, and that blocks the person's prompt.
func (c *cli) neverFailing(cmd *cobra.Command) *cobra.Command {
	cmd.DisableFlagParsing = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !c.runHook(cmd.Context(), append([]string{cmd.Name()}, args...)) {
			return cmd.Help()
		}
		return nil
	}
	return cmd
}

// Hook runs `hook` or `statusline` without the cost of building every other
// command. It reports false if args ask for anything else, for help or for JSON.
func Hook(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) bool {
	return !slices.Contains(args, "--json") && (&cli{stdin: stdin, stdout: stdout, stderr: stderr}).runHook(ctx, args)
}

func (c *cli) runHook(ctx context.Context, args []string) bool {
	run := hook.Run
	switch commandIn(args) {
	case "hook":
	case "statusline":
		run = hook.Statusline
	default:
		return false
	}
	if slices.Contains(args, "--help") || slices.Contains(args, "-h") {
		return false
	}
	debug.SetGCPercent(400) // the process ends too soon for a collection to pay
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	state := flags.String("state", "", "")
	name := flags.String("mind", "", "")
	flags.Bool("json", false, "")
	err := flags.Parse(args)
	if err == nil && flags.NArg() > 1 {
		err = errors.New(flags.Arg(0) + " takes no arguments")
	}
	if err == nil {
		err = run(ctx, app.Options{State: *state, Mind: *name}, c.stdin, c.stdout)
	}
	if err != nil {
		c.warn(err.Error())
	}
	return true
}

// commandIn returns the first argument that is neither a flag nor says which Mind.
func commandIn(args []string) string {
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || args[i-1] != "--state" && args[i-1] != "--mind") {
			return arg
		}
	}
	return ""
}
