package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

// A handChoice is the flags that say which model a Hand uses.
type handChoice struct {
	model string
	none  bool
}

func (h *handChoice) flags(cmd *cobra.Command, instead string) *cobra.Command {
	cmd.Flags().StringVar(&h.model, "model", "", "the model's `name`, in place of the setting model.hands")
	cmd.Flags().BoolVar(&h.none, "no-model", false, "call no model, and "+instead)
	atMostOneOf(cmd, "model", "no-model")
	return cmd
}

func (c *cli) investigate() *cobra.Command {
	var choice handChoice
	return choice.flags(&cobra.Command{
		Use: "investigate TEXT", Short: "Have a model look into a question, and two critics test its answer", Args: takes(1, 1),
		Long: "Hold a question, and have a Hand look into it. What the Hand reads is sent to the model.\n" +
			"With no model, the Mind is searched and the question waits.",
		Example: examples("investigate 'Why did sign-ups fall in November?'", "investigate 'Who has raised prices?' --no-model"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			in, failure := a.Investigate(ctx, args[0], choice.model, choice.none)
			if in.Question.Key == "" || ctx.Err() != nil {
				return failure
			}
			if err := c.result(in, func(p *page) { p.investigation(in, a.Now()) }); err != nil {
				return err
			}
			return failure
		}),
	}, "only search the Mind")
}

func (p *page) investigation(in app.Investigation, now time.Time) {
	if in.ModelUsed {
		p.hand(*in.Run, now)
		p.gap()
		p.line("The question stays open until you answer it:")
		p.next(display.Command("answer", in.Question.Key) + " '…'")
		return
	}
	p.line("No model was used, so this is only a search of the Mind.")
	for _, r := range in.Results {
		p.gap()
		p.heading(fmt.Sprint(r.Kind, " ", r.ID), r.Title)
		p.WriteString(p.Quotation(indent, r.Quote, r.Author))
	}
	if len(in.Results) == 0 {
		p.detail("", "It found nothing.")
	}
	p.gap()
	p.line("The question is held as %s. A Hand takes it up when you run this with a model:", in.Question.Key)
	p.next(display.Command("distill"))
}

func (c *cli) hands() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use: "hands [ID]", Short: "List the Hands' runs, or show one's trail", Args: takes(0, 1),
		Example: examples("hands", "hands h-3f2a91"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			if len(args) == 1 {
				run, err := a.Hand(ctx, args[0])
				if err != nil {
					return err
				}
				return c.result(run, func(p *page) { p.hand(run, a.Now()) })
			}
			runs, err := a.Hands(ctx, limit)
			if err != nil {
				return err
			}
			return c.result(map[string]any{"runs": runs}, func(p *page) { p.hands(runs, a.Now()) })
		}),
	}
	cmd.Flags().IntVar(&limit, "limit", 20, "list at most this `number` of runs")
	return cmd
}

func (p *page) hands(runs []app.Hand, now time.Time) {
	if len(runs) == 0 {
		p.line("No Hand has run yet. `challenge KEY` and `investigate TEXT` start one.")
	}
	var rows [][]string
	for _, run := range runs {
		state, last := run.State, run.Problem
		if run.Trail != nil {
			state, last = fmt.Sprintf("process %.2f", run.Trail.Score.Total), run.Trail.Result.Choice
		}
		rows = append(rows, []string{run.ID, when.Date(run.Started, now), string(run.Cause), run.Key, state, last})
	}
	p.table("", rows)
}
