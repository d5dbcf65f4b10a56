package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
)

func (c *cli) act() *cobra.Command {
	var situation string
	var approve bool
	cmd := &cobra.Command{
		Use: "act SIGNATURE", Short: "Record an action; the fourth identical one needs approval", Args: takes(1, 1),
		Example: examples("act 'send investor update' --context weekly", "act 'send investor update' --context weekly --approve"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			habit, err := a.Act(ctx, args[0], situation, approve)
			if err != nil {
				return err
			}
			return c.result(habit, func(p *page) {
				left := "The next needs approval."
				if habit.Remaining > 0 {
					left = fmt.Sprintf("%d more before it needs approval.", habit.Remaining)
				}
				p.line("Recorded %q: %s unexamined, confidence in the pattern %.2f. %s",
					habit.Signature, display.Count(habit.Repeats, "time"), habit.Confidence, left)
			})
		}),
	}
	cmd.Flags().StringVar(&situation, "context", "", "the situation, as `text`; the same action in another context counts apart")
	cmd.Flags().BoolVar(&approve, "approve", false, "you have checked that it still fits")
	return cmd
}
