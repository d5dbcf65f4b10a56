package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
)

func (c *cli) agents() *cobra.Command {
	cmd := &cobra.Command{
		Use: "agents", Short: "Show which sources agents may read", Args: takes(0, 0),
		Long: "An agent has tools, and text from outside could give it orders. So it sees your entries and\n" +
			"their doubts, but quotes only from the sources that you open. All are closed at first.",
		Example: examples("agents", "agents allow document", "agents deny email"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
			access, err := a.Closed(ctx)
			if err != nil {
				return err
			}
			return c.result(access, func(p *page) { p.access(access) })
		}),
	}
	cmd.AddCommand(c.allower("allow", "Let agents read a source", true), c.allower("deny", "Close a source to agents", false))
	return cmd
}

func (c *cli) allower(verb, short string, allowed bool) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use: verb + " SOURCE", Short: short, Example: examples("agents "+verb+" email", "agents "+verb+" --all"),
		Args: func(cmd *cobra.Command, args []string) error {
			if all {
				return takes(0, 0)(cmd, args)
			}
			return takes(1, 1)(cmd, args)
		},
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			source := append(args, app.EverySource)[0]
			before, err := a.Closed(ctx)
			if err != nil {
				return err
			}
			access, err := a.Allow(ctx, source, allowed)
			if err != nil {
				return err
			}
			if !all && len(access.Open) > len(before.Open) && len(access.Sources) == len(before.Sources) {
				c.warn(fmt.Sprintf("no stored item has the source %q yet", source))
			}
			return c.result(access, func(p *page) { p.access(access) })
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "every source, present and future")
	return cmd
}

func (p *page) access(access app.Access) {
	if slices.Contains(access.Open, app.EverySource) {
		p.line("Agents may read every source.")
		return
	}
	p.line("Agents may read what agents added, and your entries.")
	p.detail("Also open:", access.Open...)
	p.detail("Closed:", access.Sources...)
	if access.Entries > 0 {
		p.detail("Also withheld:", fmt.Sprintf("%d made by a model from what is closed", access.Entries))
	}
	if len(access.Sources) > 0 {
		p.next(display.Command("agents allow", access.Sources[0]))
	}
}
