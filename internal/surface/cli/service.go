package cli

import (
	"context"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/system/autostart"
	"github.com/mindful-harness/mindful-harness/internal/system/setup"
)

func (c *cli) service() *cobra.Command {
	cmd := c.serviceVerb("service", "Start `serve` at login", autostart.Status, (*page).serviceStatus)
	cmd.Long = "Start `serve` whenever you log in, as you: with a systemd user unit, a launchd agent,\n" +
		"or on Windows a script in the Startup folder. There is one service for each user."
	cmd.Example = examples("service", "service install", "service status", "service uninstall")
	install := c.serviceVerb("install", "Start `serve` at each login; safe to repeat", autostart.Install, (*page).serviceInstalled)
	install.Example = examples("service install", "service install --dry-run", "service install --state ~/work/mind.db",
		"service install --with-llm --listen 127.0.0.1:8080")
	install.Long = "Start `serve` at each login. It is safe to repeat, and the flags of `serve` that you give\nreplace those of the last time."
	c.takeServeFlags(install)
	uninstall := c.serviceVerb("uninstall", "Stop the service and remove it; the Mind is kept", autostart.Uninstall, (*page).serviceRemoved)
	for _, verb := range []*cobra.Command{install, uninstall} {
		verb.Flags().Bool("dry-run", false, "show what would change, and change nothing")
	}
	cmd.AddCommand(install, uninstall, c.serviceVerb("status", "Say whether the service is installed and running", autostart.Status, (*page).serviceStatus))
	return cmd
}

func (c *cli) serviceVerb(verb, short string, do func(context.Context, autostart.Options) (autostart.Report, error), words func(*page, autostart.Report)) *cobra.Command {
	return &cobra.Command{
		Use: verb, Short: short, Args: takes(0, 0), Example: examples("service " + verb),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			o := autostart.Options{System: runtime.GOOS}
			o.DryRun, _ = cmd.Flags().GetBool("dry-run") // false where there is no such flag
			if o.Program, err = setup.Program(); err != nil {
				return err
			}
			if o.State, err = c.stateToCarry(); err != nil {
				return err
			}
			if o.Flags, err = c.serveFlagsOf(cmd); err != nil {
				return err
			}
			report, err := do(cmd.Context(), o)
			if err != nil {
				return err
			}
			return c.result(report, func(p *page) {
				words(p, report)
				for _, note := range report.Notes {
					p.gap()
					p.heading("Note:", note)
				}
			})
		},
	}
}

func (p *page) serviceInstalled(r autostart.Report) {
	switch {
	case r.DryRun:
		if r.Changed {
			p.line("Would write %s:", r.Path)
			for line := range strings.Lines(r.Content) {
				p.WriteString(strings.TrimRight(indent+display.Line(line), " ") + "\n")
			}
		}
		p.serviceDryRun(r)
		return
	case !r.Changed:
		p.line("The service is already installed.")
	case len(r.Commands) == 0:
		p.line("Installed. `serve` will start at your next login.")
	default:
		p.line("Installed. `serve` was started, and will start at each login.")
	}
	p.detail("entry:", r.Path)
	p.detail("log:", r.Log)
}

func (p *page) serviceRemoved(r autostart.Report) {
	switch {
	case !r.Changed:
		p.line("The service is not installed.")
	case r.DryRun:
		p.line("Would remove %s", r.Path)
		p.serviceDryRun(r)
	default:
		p.line("Removed %s. The Mind is kept.", r.Path)
	}
}

func (p *page) serviceDryRun(r autostart.Report) {
	for _, command := range r.Commands {
		p.line("Would run %s", command)
	}
	p.line("Nothing was changed.")
}

func (p *page) serviceStatus(r autostart.Report) {
	switch {
	case !r.Installed:
		p.line("The service is not installed.")
		p.next("mindful-harness service install")
		return
	case r.Running == nil:
		p.line("The service is installed; whether it is running is not known.")
	case *r.Running:
		p.line("The service is installed and running.")
	default:
		p.line("The service is installed, but is not running.")
	}
	p.detail("entry:", r.Path)
	p.detail("log:", r.Log)
}
