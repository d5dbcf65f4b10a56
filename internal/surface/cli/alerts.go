package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

// evidenceShown is how many quotes a command prints before it points to `why`.
const evidenceShown = 5

func (c *cli) alerts() *cobra.Command {
	return c.inThePast(&cobra.Command{
		Use: "alerts", Short: "List the open alerts", Args: takes(0, 0), Example: examples("alerts", "alerts --json"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
			alerts, err := a.Alerts(ctx)
			if err != nil {
				return err
			}
			return c.result(map[string]any{"alerts": alerts}, func(p *page) { p.alerts(alerts, a.Now()) })
		}),
	})
}

func (p *page) alerts(alerts []mind.Alert, now time.Time) {
	if len(alerts) == 0 {
		p.line("No open alerts.")
	}
	if sum := summary(alerts); sum != "" {
		p.line("%s", sum)
	}
	for _, alert := range alerts {
		if alert.Overconfident || alert.Assumed {
			alert.Value += " (unexamined)"
		}
		p.gap()
		p.heading(alert.Key, alert.Value)
		if p.alertBody(alert, now, 1); alert.Suggests != "" {
			p.detail("", "Two alternatives would make it a belief, and the quote suggests one:")
			p.next(display.Command("believe --alt="+display.ShellWord(alert.Suggests)+" --alt='…'", alert.Key))
		}
	}
}

// summary explains a number of alerts that is not the one in the brief's headline.
func summary(alerts []mind.Alert) string {
	if tally := brief.TallyOf(alerts); len(alerts) > 1 && tally.Need != len(alerts) {
		return display.Count(len(alerts), "open alert") + ". " + tally.String()
	}
	return ""
}

// proposalOf returns the proposal that comes with an alert's first quote, if any.
func proposalOf(alert mind.Alert) *mind.Proposal {
	if alert.Kind != mind.AlertChallenged {
		return nil
	}
	return alert.Evidence[0].Proposal
}

func (p *page) alertBody(alert mind.Alert, now time.Time, quotes int) {
	if len(alert.Evidence) == 0 {
		p.detail(string(alert.Kind)+":", alert.Why)
	}
	for _, ev := range alert.Evidence[:min(quotes, len(alert.Evidence))] {
		label := labelOf(ev)
		if alert.Kind == mind.AlertDependency {
			label = string(alert.Kind) + ": " + alert.Why
		}
		p.evidence(label, ev, now)
	}
	if len(alert.Evidence) > quotes {
		p.detail("Also tripped:", alert.OtherRules()...)
		p.detail("More in", display.Command("why", alert.Key))
	}
	if proposal := proposalOf(alert); proposal != nil {
		p.next(display.Command("accept", alert.Key, proposal.ID))
	}
	if alert.MoreResting {
		alert.Resting = append(slices.Clip(alert.Resting), "and more")
	}
	p.detail("Now in doubt:", alert.WrittenIn.String())
	p.detail("Resting on it:", alert.Resting...)
}

func (c *cli) alarms() *cobra.Command {
	return c.inThePast(&cobra.Command{
		Use: "alarms", Short: "List what is held at 0.9 or more and not yet examined", Args: takes(0, 0), Example: examples("alarms"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
			alarms, err := a.Alarms(ctx)
			if err != nil {
				return err
			}
			return c.result(map[string]any{"alarms": alarms}, func(p *page) {
				if len(alarms) == 0 {
					p.line("No certainty alarms.")
				}
				for _, e := range alarms {
					p.entry(e, a.Now())
					p.next(display.Command("keep --because 'what would change my mind'", e.Key))
				}
			})
		}),
	})
}

func (c *cli) drift() *cobra.Command {
	return c.inThePast(&cobra.Command{
		Use: "drift", Short: "List what is due for review", Args: takes(0, 0), Example: examples("drift"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
			due, err := a.Drift(ctx)
			if err != nil {
				return err
			}
			return c.result(map[string]any{"drift": due}, func(p *page) {
				if len(due) == 0 {
					p.line("Nothing is due for review.")
				}
				for _, e := range due {
					p.entry(e, a.Now())
					p.detail("", fmt.Sprintf("Last confirmed %s; due since %s.", when.Date(e.Confirmed, a.Now()), when.Date(e.Due, a.Now())))
				}
			})
		}),
	})
}
