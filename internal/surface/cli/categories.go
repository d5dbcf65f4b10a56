package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

const membersShown = 8

func (c *cli) categories() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use: "categories", Short: "List groups of recent items that resemble each other and nothing you hold", Args: takes(0, 0),
		Example: examples("categories", "categories --all"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
			categories, err := a.Categories(ctx, all)
			if err != nil {
				return err
			}
			return c.result(map[string]any{"categories": categories}, func(p *page) {
				if len(categories) == 0 {
					p.line("No categories. One appears when three recent items resemble each other and nothing you hold.")
				}
				for _, category := range categories {
					p.category(category, a.Now())
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "include those that have faded or merged")
	return cmd
}

func (p *page) category(c app.Category, now time.Time) {
	state := c.State
	if c.Into != "" {
		state += " into " + c.Into
	}
	p.gap()
	p.heading(c.Name, fmt.Sprintf("(%s, %s, formed %s)", c.Key, state, when.Date(c.Born, now)))
	var rows [][]string
	for _, m := range c.Members[:min(membersShown, len(c.Members))] {
		rows = append(rows, []string{fmt.Sprint(m.ID), when.Date(m.Time, now), display.Short(brief.Sender(cmp.Or(m.Author, m.Source)), 32), m.Title})
	}
	p.table(indent, rows)
	if more := len(c.Members) - len(rows); more > 0 {
		p.detail("", fmt.Sprintf("and %d more, which --json lists", more))
	}
}
