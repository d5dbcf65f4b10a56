package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/model/hands"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

func (p *page) hand(run app.Hand, now time.Time) {
	p.heading(run.ID, fmt.Sprintf("%s, %s: %s", run.Cause, when.Date(run.Started, now), run.Key))
	p.detail("About:", run.Matter)
	p.detail("Stakes:", run.Stakes)
	p.detail("Asked by:", run.Parent)
	switch run.State {
	case app.HandWaiting:
		p.detail("", "It is waiting; `distill` runs it, and `jobs` says if it is parked.")
		p.detail("The last try failed:", run.Problem)
	case app.HandCancelled:
		p.detail("", "Its job was cancelled.")
	case app.HandDropped:
		p.detail("", "The entry was closed before the run was done.")
	case app.HandForgotten:
		p.detail("", "It had read an item that was forgotten, so all that it wrote is gone.")
	}
	if t := run.Trail; t != nil {
		p.handWork(*t)
		p.handResult(*t)
		p.handOutcome(run)
	}
}

func (p *page) handWork(t hands.Trail) {
	p.section("The worker looked at")
	for _, l := range t.Lookups {
		what := l.What
		if l.Tool == "search" {
			what = `for "` + display.Short(what, 80) + `"`
		} else if l.Part > 0 {
			what += fmt.Sprint(", part ", l.Part)
		}
		p.detail("-", l.Tool+" "+what)
	}
	p.detail(fmt.Sprintf("It first leaned, at %.2f, to:", t.First.Confidence), t.First.Choice)
	var last llm.Role
	for _, x := range t.Objections {
		if x.Critic != last {
			last = x.Critic
			p.section(map[llm.Role]string{llm.Advocate: "The advocate objected", llm.Questioner: "The framework questioner objected"}[last])
		}
		p.detail(fmt.Sprint(x.Number, "."), x.Objection)
		p.detail("To settle it:", x.Test)
		label := "The worker answered:"
		if x.Conceded {
			label = "The worker conceded:"
		}
		p.detail(label, cmp.Or(x.Answer, "nothing"))
	}
}

func (p *page) handResult(t hands.Trail) {
	r := t.Result
	p.gap()
	p.heading("The result so far", fmt.Sprintf("%s (%.2f)", r.Choice, r.Confidence))
	p.detail("Because:", r.Reasoning)
	for _, o := range r.Rejected {
		p.detail("Passed over:", strings.TrimSuffix(o.Option, ".")+". "+o.Why)
	}
	p.detail("Next:", r.Next)
	p.adages(t.Adages)
	p.section("What would reverse it", r.ReverseIf...)
	p.section("Evidence")
	for _, c := range r.Evidence {
		p.detail("", c.Bearing)
		p.WriteString(p.Quotation(indent+"  ", c.Quote, fmt.Sprint("item ", c.Item)))
	}
	if len(r.Evidence) == 0 {
		p.detail("", "It cites nothing that has been read.")
	}
	p.section("Ways to frame it", r.Framings...)
	p.detail("Its own lens:", r.Framework)
	p.detail("Blind to:", r.BlindSpots...)
	p.counterfactuals(r.Counterfactuals)
}

func (p *page) handOutcome(run app.Hand) {
	p.section("What came of it")
	for _, made := range run.Proposals {
		if made.NotMade != "" {
			p.detail("", fmt.Sprintf("No proposal was made for %s: %s", made.Key, made.NotMade))
			continue
		}
		p.detail("Proposed for "+display.Line(made.Key)+":", made.Summary)
		p.detail("Because:", made.Reason)
		p.next(display.Command("accept", made.Key, made.ID))
	}
	for _, q := range run.Questions {
		p.detail("", fmt.Sprintf("Asked %s (routed to %s): %s", q.Key, q.RoutedTo, q.Text))
	}
	if run.Examined {
		p.detail("", fmt.Sprintf("The certainty of %s counts as examined, until it is revised.", run.Key))
	}
	if len(run.Proposals)+len(run.Questions) == 0 {
		p.detail("", "No proposal, and no new question.")
	}
	t := run.Trail
	s := t.Score
	p.gap()
	p.aside("Process %.2f: %s passed over, %s, %d of %s answered, %s checked. %s to %s.", s.Total,
		display.Count(s.Options, "option"), display.Count(s.Triggers, "trigger"), s.Answered, display.Count(s.Objections, "objection"),
		display.Count(s.Evidence, "quote"), display.Count(t.Calls, "call"), cmp.Or(t.Model, "a model"))
	for _, why := range t.SentBack {
		p.aside("Sent back %s.", why)
	}
	if t.Unfound > 0 {
		p.aside("Left out: %s that no item has.", display.Count(t.Unfound, "quote"))
	}
}
