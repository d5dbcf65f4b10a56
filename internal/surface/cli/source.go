package cli

import (
	"context"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
)

func (c *cli) source() *cobra.Command {
	list := c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
		sources, err := a.Sources(ctx)
		if err != nil {
			return err
		}
		return c.result(map[string]any{"sources": sources}, func(p *page) { p.sources(sources, a.Now()) })
	})
	cmd := &cobra.Command{
		Use: "source", Short: "Add and manage mailboxes, feeds, calendars and folders", Args: takes(0, 0), RunE: list,
		Example: examples("source add folder ~/Notes", "source list", "source test"),
	}
	cmd.AddCommand(c.sourceAdd(), c.sourceTest(), c.sourcePauser("pause", "Stop reading a source for now", true),
		c.sourcePauser("resume", "Read a paused source again", false), c.sourceRemove(),
		&cobra.Command{Use: "list", Short: "List the sources, and how each is doing", Args: takes(0, 0), Example: examples("source list"), RunE: list})
	return cmd
}

func (p *page) sources(sources []app.Source, now time.Time) {
	if len(sources) == 0 {
		p.line("There is no source yet; see `mindful-harness source add --help`.")
	}
	var rows [][]string
	for _, s := range sources {
		read := "never read"
		if !s.LastRead.IsZero() {
			read = "read " + when.Moment(s.LastRead, now)
		}
		rows = append(rows, []string{s.Name, string(s.Kind), s.State, read, s.Location})
	}
	p.table("", rows)
	for _, s := range sources {
		if s.Cause != "" && !s.Paused {
			p.gap()
			p.heading(s.Name, s.Cause)
		}
	}
}

func (c *cli) sourceTest() *cobra.Command {
	type tested struct {
		Source string `json:"source"`
		OK     bool   `json:"ok"`
		Detail string `json:"detail"`
	}
	return &cobra.Command{
		Use: "test [NAME...]", Short: "Reach each source, and say what is there or what is wrong", Args: takes(0, math.MaxInt),
		Example: examples("source test", "source test work"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, names []string) error {
			names, err := namedOrActive(ctx, a, names)
			if err != nil {
				return err
			}
			results, outcome := []tested{}, error(nil)
			for _, name := range names {
				found, err := a.TestSource(ctx, name)
				if ctx.Err() != nil {
					return ctx.Err()
				}
				if err != nil {
					found, outcome = err.Error(), errReported
					c.warn(name + ": " + found)
				}
				results = append(results, tested{name, err == nil, found})
			}
			if err := c.result(map[string]any{"sources": results}, func(p *page) {
				for _, r := range results {
					if r.OK {
						p.heading(r.Source, "works: "+r.Detail)
					}
				}
				if len(results) == 0 {
					p.sources(nil, a.Now())
				}
			}); err != nil {
				return err
			}
			return outcome
		}),
	}
}

func (c *cli) sourcePauser(verb, short string, paused bool) *cobra.Command {
	return &cobra.Command{
		Use: verb + " NAME", Short: short, Args: takes(1, 1), Example: examples("source " + verb + " work"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			s, err := a.PauseSource(ctx, args[0], paused)
			if err != nil {
				return err
			}
			return c.result(s, func(p *page) { p.sources([]app.Source{s}, a.Now()) })
		}),
	}
}

func (c *cli) sourceRemove() *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Short: "Stop reading a source for good; its items stay", Args: takes(1, 1), Example: examples("source remove work"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			s, account, err := a.RemoveSource(ctx, args[0])
			if err != nil {
				return err
			}
			if account != "" && c.caller == nil {
				if err := credential.Delete(account); err != nil && fault.CodeOf(err) != fault.CodeNotFound {
					c.warn("warning: its password is still in the keyring: " + err.Error())
				}
			}
			return c.result(s, func(p *page) { p.line("Removed %s. What was read from it stays.", display.Line(s.Name)) })
		}),
	}
}
