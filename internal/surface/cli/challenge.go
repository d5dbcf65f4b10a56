package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
)

func (c *cli) challenge() *cobra.Command {
	var choice handChoice
	return choice.flags(&cobra.Command{
		Use: "challenge KEY", Short: "Make the case against a belief or decision", Args: takes(1, 1),
		Long: "Have a Hand examine an entry: a worker, two critics, then the worker's answer. What they read is sent to the model.\n" +
			"With no model, print a worksheet of the evidence and the critics' questions.",
		Example: examples("challenge payments", "challenge payments --no-model"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			if choice.none {
				return c.worksheet(ctx, a, args[0])
			}
			run, err := a.Challenge(ctx, args[0], choice.model)
			switch {
			case err == nil:
				return c.result(struct {
					app.Hand
					ModelUsed bool `json:"model_used"`
				}{run, true}, func(p *page) { p.hand(run, a.Now()) })
			case run.ID != "":
				c.warn(err.Error())
				c.warn("run " + run.ID + " is kept, and repeating this command takes it up again")
				return cmp.Or(c.worksheet(ctx, a, args[0]), errReported)
			case errors.Is(err, app.ErrNoModel):
				c.warn(err.Error())
				return c.worksheet(ctx, a, args[0])
			}
			return err
		}),
	}, "print the worksheet")
}

func (c *cli) worksheet(ctx context.Context, a *app.App, key string) error {
	sheet, err := a.Worksheet(ctx, key)
	if err != nil {
		return err
	}
	return c.result(sheet, func(p *page) { p.worksheet(sheet, a.Now()) })
}

func (p *page) worksheet(sheet app.Worksheet, now time.Time) {
	p.entry(sheet.Entry, now)
	p.particulars(sheet.Entry, sheet.NeedsJudgement)
	p.detail("Resting on it:", sheet.Resting...)
	p.section("Evidence")
	for _, ev := range sheet.Evidence[:min(len(sheet.Evidence), evidenceShown)] {
		p.evidence(labelOf(ev.Evidence), ev.Evidence, now)
	}
	if len(sheet.Evidence) == 0 {
		p.detail("", "Nothing that has been read bears on it, either way.")
	}
	p.section("The saying, and its opposite")
	p.adages(sheet.Adages)
	p.section("The advocate asks", sheet.Advocate...)
	p.section("The framework questioner asks", sheet.Framework...)
	p.gap()
	p.line("No model was used, so the answers are yours. If it still stands, record what would change your mind:")
	p.next(display.Command("keep --because '…'", sheet.Key))
}

// section writes a heading with a list under it.
func (p *page) section(title string, points ...string) {
	p.gap()
	p.heading(title, "")
	for _, point := range points {
		p.detail("-", point)
	}
}
