package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

func (c *cli) backup() *cobra.Command {
	return &cobra.Command{
		Use: "backup [FILE]", Short: "Copy the Mind to a new file, even while it is in use", Args: takes(0, 1),
		Long: "Copy the Mind to FILE, or to a dated file: in FILE if that is a folder, and otherwise beside the Mind.\n" +
			"The copy opens with --state. A file that exists is never replaced.",
		Example: examples("backup", "backup before-cleanup.db", "--state before-cleanup.db status"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			path, err := a.Backup(ctx, append(args, "")[0])
			if err != nil {
				return err
			}
			return c.result(map[string]any{"path": path}, func(p *page) { p.line("Backed up to %s, which opens with --state.", path) })
		}),
	}
}
