package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/model/hands"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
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
		if t.Missed(l) {
			what += ", which does not exist"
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
