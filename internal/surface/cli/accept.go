package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

func (c *cli) accept() *cobra.Command {
	return &cobra.Command{
		Use: "accept KEY [ID]", Short: "Make the revision that an agent or a model proposed", Args: takes(1, 2),
		Long:    "Make the revision that was proposed for one of your entries. `why` shows it first, and\n`dismiss` turns it down. The id is needed only if several are open.",
		Example: examples("accept runway", "accept runway 3fa91c"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			_, err := c.acceptProposal(ctx, a, args[0], strings.Join(args[1:], ""), nil)
			return err
		}),
	}
}

func (c *cli) acceptProposal(ctx context.Context, a *app.App, key, id string, view *app.InView) (app.Changed, error) {
	changed, err := a.Accept(ctx, key, id, view)
	if err != nil {
		return changed, err
	}
	return changed, c.result(changed, func(p *page) { p.held(changed, a.Now()) })
}
