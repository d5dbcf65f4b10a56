package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

func (c *cli) judge() *cobra.Command {
	var j app.Judgement
	cmd := &cobra.Command{
		Use: "judge KEY ITEM", Short: "Say whether an item supports or challenges an entry", Args: takes(2, 2),
		Long:    "Say how an item bears on an entry. A person's support restarts its review clock; a challenge opens an alert.",
		Example: examples("judge runway 16 --challenges", "judge runway 20 --supports --quote 'burn is back at 80k'"),
	}
	labels := map[mind.Label]*bool{
		mind.Supported:  cmd.Flags().Bool("supports", false, "it bears the entry out"),
		mind.Challenged: cmd.Flags().Bool("challenges", false, "it cuts against the entry"),
		mind.Unrelated:  cmd.Flags().Bool("unrelated", false, "it has nothing to do with the entry"),
	}
	exactlyOneOf(cmd, "supports", "challenges", "unrelated")
	cmd.Flags().StringVar(&j.Quote, "quote", "", "the item's `words`, if not those that the watch found")
	cmd.Flags().StringVar(&j.Reason, "because", "", "the `reason`")
	cmd.RunE = c.withMind(func(ctx context.Context, a *app.App, args []string) error {
		j.Key, j.Item, j.Label = args[0], args[1], mind.Unrelated
		for label, given := range labels {
			if *given {
				j.Label = label
			}
		}
		ev, err := a.Judge(ctx, j)
		if err != nil {
			return err
		}
		return c.result(ev, func(p *page) {
			p.heading(ev.Key, "")
			p.evidence(labelOf(ev), ev, a.Now())
		})
	})
	return cmd
}
