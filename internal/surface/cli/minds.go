package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

func (c *cli) minds() *cobra.Command {
	return &cobra.Command{
		Use: "minds", Short: "List the Minds in the database, by the names that --mind takes", Args: takes(0, 0), Example: examples("minds"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
			names, err := a.Minds(ctx)
			if err != nil {
				return err
			}
			return c.result(map[string]any{"minds": names}, func(p *page) {
				for _, name := range names {
					p.line("%s", name)
				}
			})
		}),
	}
}
