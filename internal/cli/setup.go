package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/plain"
	"github.com/mindful-harness/mindful-harness/internal/setup"
)

func (c *cli) setup() *cobra.Command {
	var o setup.Options
	cmd := &cobra.Command{
		Use: "setup " + strings.Join(setup.Clients(), "|"), Short: "Connect a coding agent to the Mind",
		Long: "Register the MCP server with a client, for all your projects. Claude Code also gets the hooks,\n" +
			"the skills and, if you have none, the status line. Your other settings are kept.\n" +
			"It is safe to repeat; do so when you move the program.",
		Example: examples("setup claude-code", "setup cursor --dry-run", "setup codex --state ~/work/mind.db", "setup claude-code --remove"),
		Args:    takes(1, 1), ValidArgs: setup.Clients(),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			o.Client = args[0]
			if o.Program, err = setup.Program(); err != nil {
				return err
			}
			if o.State, err = c.stateToCarry(); err != nil {
				return err
			}
			report, err := setup.Run(o)
			if err != nil {
				return err
			}
			return c.result(report, func(p *page) { p.setupReport(report, o.Remove) })
		},
	}
	cmd.Flags().BoolVar(&o.DryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().BoolVar(&o.Remove, "remove", false, "take out what setup added; the Mind is kept")
	return cmd
}

// stateToCarry names the chosen Mind for a client, which has neither our
// folder nor our environment. It is empty for the default Mind.
func (c *cli) stateToCarry() (string, error) {
	named := cmp.Or(c.state, os.Getenv("MINDFUL_HARNESS_STATE"))
	if named == "" {
		return "", nil
	}
	path, err := app.StatePath(named)
	if err != nil {
		return "", err
	}
	// The name stays as given, so that a mind.json is still imported on first use.
	return filepath.Abs(filepath.Join(filepath.Dir(path), filepath.Base(named)))
}

func (p *page) setupReport(r setup.Report, removing bool) {
	for _, change := range r.Changes {
		if !r.DryRun {
			p.line("%s%sd %s", strings.ToUpper(change.Action[:1]), change.Action[1:], change.Path)
			continue
		}
		p.line("Would %s %s", change.Action, change.Path)
		for _, detail := range change.Details {
			p.detail("", detail)
		}
	}
	p.gap()
	for _, note := range r.Notes {
		p.heading("Note:", note)
		p.gap()
	}
	switch {
	case len(r.Changes) == 0 && removing:
		p.line("There is nothing to remove from %s.", r.Client)
	case len(r.Changes) == 0:
		p.line("%s is already set up.", r.Client)
	case r.DryRun:
		p.line("Nothing was changed. Run it without --dry-run to change %s.", plain.Count(len(r.Changes), "file"))
	case removing:
		p.line("Removed from %s, from its next start. The Mind is kept.", r.Client)
	default:
		p.line("%s is set up.", r.Client)
	}
	if len(r.Next) > 0 {
		p.gap()
		p.heading("Try next", "")
	}
	for _, step := range r.Next {
		p.detail("-", step)
	}
}
