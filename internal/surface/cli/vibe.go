package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

func (c *cli) vibe() *cobra.Command {
	cmd := &cobra.Command{
		Use: "vibe", Short: "Set your working mode, and hear when it is time to stop",
		Long: "The agent adapts to your working mode, and a few rules say when a pause is due.\n" +
			"All of it is kept in ~/.vibe-harness, apart from any Mind.",
		Example: examples("vibe", "vibe mode build", "vibe check", "vibe report"),
		Args:    cobra.NoArgs,
		RunE: c.withVibe(func(v *vibe.Vibe, _ []string) error {
			status, err := v.Peek()
			if err != nil {
				return err
			}
			return c.vibeResult(status, status.Warnings, func(p *page) {
				p.rhythm(status)
				p.aside("`mindful-harness vibe mode` lists the modes, and `vibe --help` the commands.")
			})
		}),
	}
	cmd.AddCommand(c.vibeMode(), c.vibeCheck(), c.vibeNudge(), c.vibeBreak(), c.vibeSnooze(),
		c.vibeHistory(), c.vibeReport(), c.vibeExport(), c.vibeConfigure(), c.vibeErase())
	return cmd
}

// withVibe opens the rhythm, and no Mind, for the length of a command.
func (c *cli) withVibe(do func(v *vibe.Vibe, args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		now, err := app.Clock()
		if err != nil {
			return err
		}
		v, err := vibe.Open(vibe.Options{Project: ".", Now: now})
		if err != nil {
			return err
		}
		return do(v, args)
	}
}

func (c *cli) vibeResult(value any, warnings []string, words func(*page)) error {
	for _, warning := range warnings {
		c.warn(warning)
	}
	return c.result(value, words)
}

func (c *cli) vibeMode() *cobra.Command {
	var intent string
	cmd := &cobra.Command{
		Use: "mode [MODE]", Short: "Switch to explore, build, think-with, ship or cool-off", Args: takes(0, 1),
		Example: examples("vibe mode", "vibe mode build --intent 'finish the importer'"),
		RunE: c.withVibe(func(v *vibe.Vibe, args []string) error {
			name := append(args, "")[0]
			change, err := v.SetMode(name, intent)
			if err != nil {
				return err
			}
			return c.vibeResult(change, change.Warnings, func(p *page) {
				if name == "" {
					p.modes(change.Status)
				} else {
					p.modeChange(change)
				}
			})
		}),
	}
	for _, mode := range rhythm.Modes {
		cmd.ValidArgs = append(cmd.ValidArgs, string(mode))
	}
	cmd.Flags().StringVar(&intent, "intent", "", "what you mean to do, as `text` that is shown until the mode changes")
	return cmd
}

func (p *page) modes(status vibe.Status) {
	p.rhythm(status)
	p.gap()
	var rows [][]string
	for _, mode := range rhythm.Modes {
		rows = append(rows, []string{string(mode), mode.Profile().Summary})
	}
	p.table(indent, rows)
}

func (p *page) modeChange(change vibe.ModeChange) {
	switch {
	case change.Awaiting:
		p.line("Still in %s. %s", change.Mode, change.Remark)
		p.line("To confirm, ask again:")
		p.next(display.Command("vibe mode", string(change.Pending)))
	case change.Switched:
		p.line("Now in %s, from %s. %s", change.Mode, change.From, change.Remark)
	default:
		p.line("Already in %s.", change.Mode)
	}
	if !change.Awaiting {
		p.detail("The agent is asked:", change.Mode.Profile().Summary)
		p.detail("Aim:", change.Intent)
	}
	p.detail("Your note from the break:", change.BreakNote)
}

func (p *page) rhythm(s vibe.Status) {
	times := when.Minutes(s.ActiveMinutes) + " active"
	if s.ModeMinutes < s.ActiveMinutes {
		times += ", " + when.Minutes(s.ModeMinutes) + " of it since the switch"
	}
	if s.AwayMinutes > 0 {
		times += "; " + when.Minutes(s.AwayMinutes) + " away"
	}
	p.heading(string(s.Mode), times)
	p.detail("Aim:", s.Intent)
	p.detail("Your note from the break:", s.BreakNote)
	if s.Pending != "" {
		p.detail("", fmt.Sprintf("A switch to %s is waiting; `vibe mode %[1]s` confirms it.", s.Pending))
	}
	if !s.SnoozedUntil.IsZero() {
		p.detail("Nudges are snoozed until", s.SnoozedUntil.Format("15:04")+".")
	}
}
