package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

func (c *cli) undo() *cobra.Command {
	return &cobra.Command{
		Use: "undo", Short: "Reverse the last change; repeat to go further back", Args: takes(0, 0), Example: examples("undo"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, _ []string) error { return c.undoLast(ctx, a) }),
	}
}

func (c *cli) undoLast(ctx context.Context, a *app.App) error {
	undone, err := a.Undo(ctx)
	if err != nil {
		return err
	}
	return c.result(undone, func(p *page) {
		p.line("Undid: %s %s.", undone.Undid, undone.Key)
		if undone.Status != mind.Undone {
			p.entry(undone.Entry, a.Now())
		}
	})
}
