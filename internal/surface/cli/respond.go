package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

const (
	defaultSnooze      = "7d"
	answersWhatIsNamed = " This answers what the open alert names, and\nprints that. Whatever else is against the entry stays open."
)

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
			Use: "keep KEY", Short: "Stand by an entry: answer its alert and restart its review clock",
			Long:    "Stand by an entry, and restart its review clock." + answersWhatIsNamed,
			Example: examples("keep payments", "keep runway --because 'I would change my mind if January is over 90k too'"),
		}, nil),
		snooze,
		c.responder(mind.Dismiss, &cobra.Command{
			Use: "dismiss KEY", Short: "Close an alert as not relevant", Example: examples("dismiss payments", "dismiss payments --all"),
			Long: "Close an alert as not relevant." + answersWhatIsNamed,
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
	var all bool
	if action == mind.Keep || action == mind.Dismiss || action == mind.Snooze {
		cmd.Flags().BoolVar(&all, "all", false, "answer all that is open on the entry, and print it")
	}
	if cmd.Args == nil {
		cmd.Args = takes(1, 1)
	}
	cmd.RunE = c.withMind(func(ctx context.Context, a *app.App, args []string) error {
		if response.Key = args[0]; fill != nil {
			if err := fill(&response, a.Now(), args); err != nil {
				return err
			}
		}
		if response.Examines = cmd.Flags().Changed("because"); all {
			response.InView = &app.InView{All: true}
		}
		_, err := c.respond(ctx, a, response)
		return err
	})
	return cmd
}

func (c *cli) respond(ctx context.Context, a *app.App, r app.Response) (app.Changed, error) {
	changed, err := a.Respond(ctx, r)
	if err != nil {
		return changed, err
	}
	result := struct {
		app.Changed
		Counterfactuals []string `json:"counterfactuals,omitempty"`
	}{changed, changed.Counterfactuals()}
	return changed, c.result(result, func(p *page) {
		switch r.Action {
		case mind.Snooze:
			p.line("Snoozed %s until %s.", changed.Key, when.Date(r.Until, a.Now()))
		case mind.Dismiss:
			if len(changed.Answered) == 0 {
				p.line("There was nothing to dismiss on %s; the entry stays.", changed.Key)
			} else {
				p.line("Dismissed the alert on %s; the entry stays.", changed.Key)
			}
		case mind.Settle:
			p.line("Settled %s as %t; you had it at %.2f.", changed.Key, r.Outcome, *changed.Confidence)
		default:
			p.line("%s %s.", pastTense[r.Action], changed.Key)
		}
		if r.InView == nil || r.InView.All { // or it has only just been shown
			p.answered(changed.Answered, a.Now())
			p.leftOpen(changed, a.Now())
		} else if changed.OpenAlert != nil && len(changed.Answered) == 0 {
			p.leftOpen(changed, a.Now())
		}
		p.consequences(changed)
		p.adages(changed.Adages)
		p.counterfactuals(result.Counterfactuals)
	})
}

// answered prints all that an answer has covered, since it may not have been seen before.
func (p *page) answered(reasons []mind.Reason, now time.Time) {
	if len(reasons) > 0 {
		p.line("That answers:")
	}
	for _, r := range reasons {
		if r.Evidence == nil {
			p.detail(string(r.Kind)+":", r.Why)
		} else {
			p.evidence(labelOf(*r.Evidence), *r.Evidence, now)
		}
	}
}

// leftOpen prints what an answer has not covered.
func (p *page) leftOpen(c app.Changed, now time.Time) {
	switch alert := c.OpenAlert; {
	case alert != nil && alert.Kind != mind.AlertCertainty: // which has its own advice
		p.line("Still open:")
		p.alertBody(*alert, now, 1)
		if len(alert.Evidence) > 0 && alert.Evidence[0].OfFile() && len(c.Where(func(k tripwire.Kind) bool { return k.Standing })) > 0 {
			p.detail("", "A broken rule stays an alert until you mend the file, or revise the rule.")
		}
	case c.Against != nil:
		p.line("Nobody has judged this yet:")
		p.evidence(labelOf(*c.Against), *c.Against, now)
		p.next(display.Command("review", c.Key))
	}
}

var pastTense = map[mind.Action]string{
	mind.Create: "Made", mind.Revise: "Revised", mind.Notice: "Noticed again", mind.Keep: "Kept", mind.Snooze: "Snoozed",
	mind.Dismiss: "Dismissed", mind.Retire: "Retired", mind.Settle: "Settled", mind.Answer: "Answered",
	mind.Pursue: "Pursued", mind.Undo: "Undid a change", mind.Examine: "Examined",
}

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
