package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
)

func (c *cli) usage() *cobra.Command {
	var days int
	cmd := &cobra.Command{
		Use: "usage", Short: "Show model calls, tokens and cost, and the daily caps", Args: takes(0, 0),
		Example: examples("usage", "usage --days 30 --json"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
			u, err := a.Usage(ctx, days)
			if err != nil {
				return err
			}
			return c.result(u, func(p *page) { p.usage(u) })
		}),
	}
	cmd.Flags().IntVar(&days, "days", 7, "how many days to show, today included")
	return cmd
}

func (p *page) usage(u app.Usage) {
	p.heading("Today", fmt.Sprintf("%s of %s, $%.2f of $%.2f", display.Number(u.Today.Calls), display.Count(u.DailyCalls, "call"), u.Today.CostUSD, u.DailyCostUSD))
	p.roleUsage(u.Today.Roles)
	for _, day := range u.Earlier {
		p.heading(day.Date, fmt.Sprintf("%s, $%.2f", display.Count(day.Calls, "call"), day.CostUSD))
		p.roleUsage(day.Roles)
	}
	p.aside("The caps are the settings model.daily_calls and model.daily_cost.")
}

func (p *page) roleUsage(roles []app.RoleUsage) {
	var rows [][]string
	for _, r := range roles {
		var outcomes []string
		for _, outcome := range slices.Sorted(maps.Keys(r.Outcomes)) {
			outcomes = append(outcomes, fmt.Sprintf("%d %s", r.Outcomes[outcome], strings.ReplaceAll(outcome, "_", " ")))
		}
		rows = append(rows, []string{
			r.Role, r.Model, display.Count(r.InputTokens, "token") + " in", display.Number(r.OutputTokens) + " out",
			fmt.Sprintf("$%.4f", r.CostUSD), strings.Join(outcomes, ", "),
		})
	}
	p.table(indent, rows)
}
