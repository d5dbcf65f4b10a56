package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

func (c *cli) list() *cobra.Command {
	var filter app.Filter
	var inProject bool
	cmd := &cobra.Command{
		Use: "list [KIND]", Short: "List entries, or those of one kind", Args: takes(0, 1),
		Example: examples("list", "list decisions --open", "list beliefs --as-of 2026-11-30"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) (err error) {
			if len(args) == 1 {
				filter.Kind, err = mind.ParseKind(args[0])
			}
			if inProject && err == nil {
				filter.Project, err = currentProject()
			}
			if err != nil {
				return err
			}
			entries, err := a.List(ctx, filter)
			if err != nil {
				return err
			}
			return c.result(map[string]any{"entries": entries}, func(p *page) {
				if len(entries) == 0 && (filter.OpenOnly || inProject || c.asOf != "") {
					p.line("No entries match.")
					return
				}
				p.entries(entries, a.Now())
			})
		}),
	}
	for _, kind := range mind.Kinds {
		cmd.ValidArgs = append(cmd.ValidArgs, kind.Plural())
	}
	cmd.Flags().BoolVar(&filter.OpenOnly, "open", false, "leave out what is closed")
	cmd.Flags().BoolVar(&inProject, "project", false, "only what is tied to the current git repository")
	return c.inThePast(cmd)
}

func (p *page) entries(entries []app.Entry, now time.Time) {
	if len(entries) == 0 {
		p.line("Nothing here yet. `mindful-harness assume 'A SENTENCE'` holds something.")
	}
	for _, kind := range mind.Kinds {
		titled := false
		for _, e := range entries {
			if e.Kind != kind {
				continue
			}
			if !titled {
				titled = true
				p.gap()
				p.aside("%s", strings.ToUpper(kind.Plural()))
			}
			p.entry(e, now)
		}
	}
}
