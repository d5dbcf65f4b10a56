package cli

import (
	"context"
	"io"
	"net"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/surface/daemon"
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

// forServe marks a flag that `service install` passes on.
const forServe = "for serve"

// takeServeFlags gives cmd each flag of `serve` that makes sense with nobody there.
func (c *cli) takeServeFlags(cmd *cobra.Command) {
	c.serve().Flags().VisitAll(func(f *pflag.Flag) {
		if f.Name != "open" {
			f.Annotations = map[string][]string{forServe: {}}
			cmd.Flags().AddFlag(f)
		}
	})
}

// serveFlagsOf returns the flags that were given, as a service must give them from another folder.
func (c *cli) serveFlagsOf(cmd *cobra.Command) (words []string, err error) {
	name, err := app.MindToCarry(c.mind)
	if name != "" {
		words = append(words, "--mind="+name)
	}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if f.Annotations[forServe] == nil {
			return
		}
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if err == nil {
				value, err = lastingValue(f.Name, value)
				words = append(words, "--"+f.Name+"="+value)
			}
		}
	})
	return words, err
}

// lastingValue refuses now what would stop the service where nobody sees it.
func lastingValue(flag, value string) (_ string, err error) {
	switch flag {
	case "tls-cert", "tls-key":
		return filepath.Abs(value)
	case "log-format":
		_, err = daemon.NewLog(io.Discard, value)
	case "listen":
		if _, _, err := net.SplitHostPort(value); err != nil {
			return "", fault.Invalid(value+" is not an address to listen on", "give it as HOST:PORT, such as 127.0.0.1:7463")
		}
	}
	return value, err
}
