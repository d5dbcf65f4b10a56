package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/when"
)

const defaultSnooze = "7d"

func (c *cli) respondCommands() []*cobra.Command {
	var until, length string
	var cameTrue, cameFalse bool
	snooze := c.responder(mind.Snooze, &cobra.Command{
		Use: "snooze KEY", Short: "Put an alert off for a week, unless new evidence comes",
		Example: examples("snooze runway", "snooze runway --until 2027-01-15", "snooze runway --for 3d"),
	}, func(r *app.Response, now time.Time, _ []string) (err error) {
		r.Until, err = when.Start(cmp.Or(until, length, defaultSnooze), now, when.Future)
		return err
	})
	snooze.Flags().StringVar(&until, "until", "", "the `date` on which it returns")
	snooze.Flags().StringVar(&length, "for", "", "the `length` of the snooze, such as 3d or 2w")
	atMostOneOf(snooze, "until", "for")

	settle := c.responder(mind.Settle, &cobra.Command{
		Use: "settle KEY", Short: "Record how a belief came out, for calibration",
		Example: examples("settle renewal --true"),
	}, func(r *app.Response, _ time.Time, _ []string) error {
		r.Outcome = cameTrue
		return nil
	})
	settle.Flags().BoolVar(&cameTrue, "true", false, "it turned out right")
	settle.Flags().BoolVar(&cameFalse, "false", false, "it turned out wrong")
	exactlyOneOf(settle, "true", "false")

	return []*cobra.Command{
		c.responder(mind.Keep, &cobra.Command{
			Use: "keep KEY", Short: "Stand by an entry: close its alert and restart its review clock",
			Example: examples("keep payments", "keep runway --because 'I would change my mind if January is over 90k too'"),
		}, nil),
		snooze,
		c.responder(mind.Dismiss, &cobra.Command{
			Use: "dismiss KEY", Short: "Close an alert as not relevant", Example: examples("dismiss payments"),
		}, nil),
		c.responder(mind.Retire, &cobra.Command{
			Use: "retire KEY", Short: "Stop holding an entry; its history stays", Example: examples("retire payments --because 'we moved to Coinlane'"),
		}, nil),
		settle,
		c.responder(mind.Answer, &cobra.Command{
			Use: "answer KEY TEXT", Short: "Close a question with its answer", Args: takes(2, 2),
			Example: examples("answer q-3f2a 'Most of them close on Mondays'"),
		}, func(r *app.Response, _ time.Time, args []string) error {
			r.Answer = args[1]
			return nil
		}),
		c.responder(mind.Pursue, &cobra.Command{
			Use: "pursue KEY", Short: "Mark an interest, curiosity or idea as pursued, or an opportunity as acted on",
			Example: examples("pursue c-91be"),
		}, nil),
	}
}

// responder completes a command that does one action to one entry. fill may be nil.
func (c *cli) responder(action mind.Action, cmd *cobra.Command, fill func(*app.Response, time.Time, []string) error) *cobra.Command {
	response := app.Response{Action: action}
	cmd.Flags().StringVar(&response.Reason, "because", "", "the `reason`, kept in its history")
	if cmd.Args == nil {
		cmd.Args = takes(1, 1)
	}
	cmd.RunE = c.withMind(func(ctx context.Context, a *app.App, args []string) error {
		if response.Key = args[0]; fill != nil {
			if err := fill(&response, a.Now(), args); err != nil {
				return err
			}
		}
		return c.respond(ctx, a, response)
	})
	return cmd
}

func (c *cli) respond(ctx context.Context, a *app.App, r app.Response) error {
	changed, err := a.Respond(ctx, r)
	if err != nil {
		return err
	}
	result := struct {
		app.Changed
		Counterfactuals []string `json:"counterfactuals,omitempty"`
	}{changed, changed.Counterfactuals()}
	return c.result(result, func(p *page) {
		switch r.Action {
		case mind.Snooze:
			p.line("Snoozed %s until %s.", changed.Key, when.Date(r.Until, a.Now()))
		case mind.Dismiss:
			p.line("Dismissed any alert on %s; the entry stays.", changed.Key)
		case mind.Settle:
			p.line("Settled %s as %t; you had it at %.2f.", changed.Key, r.Outcome, *changed.Confidence)
		default:
			p.line("%s %s.", pastTense[r.Action], changed.Key)
		}
		p.consequences(changed)
		p.adages(changed.Adages)
		p.counterfactuals(result.Counterfactuals)
	})
}

var pastTense = map[mind.Action]string{
	mind.Create: "Made", mind.Revise: "Revised", mind.Notice: "Noticed again", mind.Keep: "Kept", mind.Snooze: "Snoozed",
	mind.Dismiss: "Dismissed", mind.Retire: "Retired", mind.Settle: "Settled", mind.Answer: "Answered",
	mind.Pursue: "Pursued", mind.Undo: "Undid a change", mind.Examine: "Examined",
}
