package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

var errQuit = errors.New("quit")

func (c *cli) review() *cobra.Command {
	return &cobra.Command{
		Use: "review [KEY]", Short: "Answer alerts, one key press each", Args: takes(0, 1),
		Long: "Step through the open alerts. Given the key of an entry with no alert, step through\nits related passages instead. " +
			"Without a terminal it lists them, with the\ncommands that answer them.",
		Example: examples("review", "review payments"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			alerts, err := a.Alerts(ctx)
			if err != nil {
				return err
			}
			var passages []mind.Evidence
			if len(args) == 1 {
				alerts = slices.DeleteFunc(alerts, func(alert mind.Alert) bool { return alert.Key != args[0] })
				if passages, err = unjudged(ctx, a, args[0]); err != nil {
					return err
				}
			}
			if c.style.Width == 0 || !c.interactive() {
				return c.listReview(a, alerts, passages)
			}
			t := tourOf(alerts, passages)
			if err := c.resume(&t); err != nil {
				return err
			}
			if len(t.Keys) > 0 {
				c.tell(summary(alerts) + " Keep stands by the entry, snooze waits a week, dismiss calls the alert irrelevant, and retire stops holding it.")
				err = c.reviewAlerts(ctx, a, t)
			} else if len(passages) > 0 {
				err = c.reviewPassages(ctx, a, t, passages)
			}
			if err != nil && !errors.Is(err, errQuit) {
				return err
			}
			c.pause(tour{}) // so that the last word is heard, whatever was answered
			left, err := a.Alerts(ctx)
			if err != nil {
				return err
			}
			return c.print(func(p *page) { p.line("%s open.", display.Count(len(left), "alert")) })
		}),
	}
}

func tourOf(alerts []mind.Alert, passages []mind.Evidence) (t tour) {
	for _, alert := range alerts {
		t.Keys = append(t.Keys, alert.Key)
	}
	if t.Keys == nil { // an alert comes first
		for _, ev := range passages {
			t.Passages = append(t.Passages, ev.Seq)
		}
	}
	return t
}

func (c *cli) listReview(a *app.App, alerts []mind.Alert, passages []mind.Evidence) error {
	return c.result(map[string]any{"alerts": alerts, "related": append([]mind.Evidence{}, passages...)}, func(p *page) {
		if len(alerts) > 0 || len(passages) == 0 {
			p.alerts(alerts, a.Now())
		}
		if len(alerts) > 0 {
			p.gap()
			p.line("Answer each with keep, snooze, dismiss or retire, or by changing its words or confidence. For example:")
			p.next(display.Command("keep", alerts[0].Key))
		}
		if len(passages) > 0 {
			p.gap()
			p.heading(passages[0].Key, display.Count(len(passages), "related passage")+" not yet judged")
			for _, ev := range passages[:min(len(passages), evidenceShown)] {
				p.evidence(labelOf(ev), ev, a.Now())
			}
			p.line("Judge each with --supports, --challenges or --unrelated. For example:")
			p.next(display.Command("judge --supports", passages[0].Key, fmt.Sprint(passages[0].Item)))
		}
	})
}
