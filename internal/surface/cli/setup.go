package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
	"github.com/mindful-harness/mindful-harness/internal/surface/remote"
	"github.com/mindful-harness/mindful-harness/internal/system/setup"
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
			if o.Mind, err = app.MindToCarry(c.mind); err != nil {
				return err
			}
			report, err := setup.Run(o)
			if err != nil {
				return err
			}
			if app.ServerIn(c.state) != "" && !o.Remove {
				report.Notes = append(report.Notes, serverNotes(o.Client)...)
			}
			return c.result(report, func(p *page) { p.setupReport(report, o.Remove) })
		},
	}
	cmd.Flags().BoolVar(&o.DryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().BoolVar(&o.Remove, "remove", false, "take out what setup added; the Mind is kept")
	return cmd
}

// hooksStayHere is what a person who moves to a server would otherwise learn from silence.
const hooksStayHere = "hooks and the status line never call a server, so they give only the working mode, with no alerts or beliefs; " +
	"an agent gets those from mind_brief, or when you type /mind"

// serverNotes says what differs when the Mind is on a server.
func serverNotes(client string) []string {
	notes := []string{"The token is not written down. Start the client with " + gate.TokenVariable + " in its environment, or add that to the server's settings there."}
	if strings.EqualFold(client, "claude-code") {
		notes = append(notes, "The "+hooksStayHere+".")
	}
	return notes
}

// stateToCarry names the chosen Mind for a client, which has neither our
// folder nor our environment. It is empty for the default Mind.
func (c *cli) stateToCarry() (string, error) {
	named := app.GivenState(c.state)
	if named == "" {
		return "", nil
	}
	if app.IsPostgres(named) {
		return app.AddressToCarry(named)
	}
	if server := app.ServerIn(named); server != "" {
		address, err := remote.Address(server)
		if err != nil {
			return "", err
		}
		return address.String(), nil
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
		p.line("Nothing was changed. Run it without --dry-run to change %s.", display.Count(len(r.Changes), "file"))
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
