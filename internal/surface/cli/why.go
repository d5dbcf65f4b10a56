package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

func (c *cli) why() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use: "why KEY", Short: "Show an entry's history, its evidence, and what rests on it", Args: takes(1, 1),
		Example: examples("why runway", "why runway --as-of '1 Dec'"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			why, err := a.Why(ctx, args[0])
			if err != nil {
				return err
			}
			return c.result(why, func(p *page) { p.why(why, a.Now(), all) })
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "print all the evidence, not only the strongest of each label")
	return c.inThePast(cmd)
}

func (p *page) why(why app.Why, now time.Time, all bool) {
	p.entry(why.Entry, now)
	p.particulars(why.Entry, why.NeedsJudgement)
	p.detail("Resting on it:", why.Resting...)
	if why.OpenAlert != nil {
		p.detail("Open alert:", why.OpenAlert.Why)
	} else if !why.Due.IsZero() {
		p.detail("Next review:", when.Date(why.Due, now))
	}
	p.gap()
	p.heading("History", confidencePath(why.Revisions))
	p.history(why.Revisions, now)
	p.counterfactuals(why.Counterfactuals)
	if len(why.Hands) > 0 {
		p.section("Hands")
	}
	for _, run := range why.Hands {
		p.detail("", fmt.Sprintf("%s  %s, %s", when.Date(run.Started, now), run.Cause, run.State))
		p.next(display.Command("hands", run.ID))
	}
	if len(why.Evidence) > 0 {
		p.gap()
		p.heading("Evidence", "")
	}
	shown, hidden := map[mind.Label]int{}, 0
	for _, ev := range why.Evidence {
		if shown[ev.Label]++; shown[ev.Label] > evidenceShown && !all {
			hidden++
			continue
		}
		label := labelOf(ev.Evidence)
		if ev.Answer != "" {
			label += "; then " + strings.ToLower(pastTense[ev.Answer])
		}
		p.evidence(label, ev.Evidence, now)
	}
	if hidden > 0 {
		p.detail("", fmt.Sprintf("and %d more, which --all shows", hidden))
	}
}

func (p *page) counterfactuals(questions []string) {
	if len(questions) > 0 {
		p.section("It could have gone otherwise", questions...)
	}
}

func confidencePath(revisions []app.Revision) string {
	var steps []string
	for _, r := range revisions {
		if r.Confidence == nil {
			continue
		}
		if step := fmt.Sprintf("%.2f", *r.Confidence); len(steps) == 0 || step != steps[len(steps)-1] {
			steps = append(steps, step)
		}
	}
	if len(steps) < 2 {
		return ""
	}
	return "confidence " + strings.Join(steps, " → ")
}

func (p *page) history(revisions []app.Revision, now time.Time) {
	for i, r := range revisions {
		line := fmt.Sprintf("%s  %s by %s", when.Date(r.Time, now), pastTense[r.Action], r.Origin.Someone())
		if r.Origin.Name != "" {
			line += " (" + r.Origin.Name + ")"
		}
		if r.Confidence != nil && (r.Action == mind.Create || r.Action == mind.Revise) {
			line += fmt.Sprintf(" at %.2f", *r.Confidence)
		}
		if len(revisions) > 1 && (i == 0 || r.Value != revisions[i-1].Value) {
			line += ": " + r.Value
		}
		if r.Action == mind.Answer {
			line += ": " + r.Answer
		} else if r.Action == mind.Settle && r.Outcome != nil {
			line += fmt.Sprintf(" as %t", *r.Outcome)
		}
		if r.Reason != "" {
			line += ". Because: " + r.Reason
		}
		p.detail("", line)
		for _, edit := range r.Edits {
			p.WriteString(p.Paragraph(indent+indent, indent+indent+"  ", display.Line(edit.What+": "+edit.Text), nil))
		}
		if r.Origin.Quote != "" {
			p.detail("", fmt.Sprintf(`From item %d: "%s"`, r.Origin.Item, r.Origin.Quote))
		}
	}
}
