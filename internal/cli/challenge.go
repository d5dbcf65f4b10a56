package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/plain"
)

func (c *cli) challenge() *cobra.Command {
	return &cobra.Command{
		Use: "challenge KEY", Short: "Lay out the case against a belief or decision", Args: takes(1, 1),
		Example: examples("challenge payments"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			sheet, err := a.Worksheet(ctx, args[0])
			if err != nil {
				return err
			}
			return c.result(sheet, func(p *page) { p.worksheet(sheet, a.Now()) })
		}),
	}
}

func (p *page) worksheet(sheet app.Worksheet, now time.Time) {
	section := func(title string, questions ...string) {
		p.gap()
		p.heading(title, "")
		for _, question := range questions {
			p.detail("-", question)
		}
	}
	p.entry(sheet.Entry, now)
	p.particulars(sheet.Entry, sheet.NeedsJudgement)
	p.detail("Resting on it:", sheet.Resting...)
	section("Evidence")
	for _, ev := range sheet.Evidence[:min(len(sheet.Evidence), evidenceShown)] {
		p.evidence(labelOf(ev.Evidence), ev.Evidence, now)
	}
	if len(sheet.Evidence) == 0 {
		p.detail("", "Nothing that has been read bears on it, either way.")
	}
	section("The saying, and its opposite")
	p.adages(sheet.Adages)
	section("The advocate asks", sheet.Advocate...)
	section("The framework questioner asks", sheet.Framework...)
	p.gap()
	p.line("No model was used, so the answers are yours. If it still stands, record what would change your mind:")
	p.next(plain.Command("keep --because '…'", sheet.Key))
}
