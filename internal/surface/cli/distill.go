package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
)

func (c *cli) distill() *cobra.Command {
	var model, show string
	var rejections bool
	cmd := &cobra.Command{
		Use: "distill [ITEM...]", Short: "Have a model read what is waiting, and keep what a second call bears out",
		Long: "Send items to a model with the entries that they could bear on. It judges those and proposes\n" +
			"new ones, each with a quote that code checks and a second call tests. Your own entries are\n" +
			"challenged, never changed. With no item, it takes those that are queued or tripped a rule, and\n" +
			"then has the model judge the related passages, many in a call. If the model fails, the work\n" +
			"stays queued and the exit status is 1.",
		Example: examples("distill", "distill 12 15 --model sonnet", "distill --show 12", "distill --rejections"),
		Args: func(cmd *cobra.Command, items []string) error {
			if len(items) > 0 && (rejections || cmd.Flags().Changed("show")) {
				return errors.New("--show and --rejections read the records, and take no further items")
			}
			if rejections && cmd.Flags().Changed("show") {
				return errors.New("--show already has the item's rejections, so leave out --rejections")
			}
			return nil
		},
	}
	cmd.RunE = c.withMind(func(ctx context.Context, a *app.App, items []string) error {
		switch {
		case rejections:
			return c.showRejections(ctx, a)
		case cmd.Flags().Changed("show"):
			return c.showDistillation(ctx, a, show)
		}
		return c.distillWaiting(ctx, a, items, model)
	})
	cmd.Flags().StringVar(&model, "model", "", "the `name` of the model, in place of the configured one")
	cmd.Flags().StringVar(&show, "show", "", "show what a model made of this `item`, and call none")
	cmd.Flags().BoolVar(&rejections, "rejections", false, "list the claims that were turned down, and call no model")
	return cmd
}

func (c *cli) distillWaiting(ctx context.Context, a *app.App, items []string, model string) error {
	before, err := a.Distillations(ctx, 1)
	if err != nil {
		return err
	}
	if _, err := a.QueueDistillation(ctx, items, model); err != nil {
		return err
	}
	progress, finish := c.distillProgress()
	worked, err := a.Work(ctx, app.JobFilter{Progress: progress})
	var noticed *app.Noticed
	if err == nil && len(items) == 0 {
		noticed, err = judgeByModel(ctx, a.Distilling(model), &worked)
	}
	if finish(); err != nil {
		return err
	}
	records, err := newDistillations(ctx, a, before, worked.Done, items)
	if err != nil {
		return err
	}
	for _, failure := range worked.Errors {
		c.warn(failure)
	}
	err = c.result(struct {
		app.Worked
		Distillations []app.Distillation `json:"distillations"`
		Noticed       *app.Noticed       `json:"noticed,omitempty"`
	}{worked, records, noticed}, func(p *page) {
		for _, d := range records {
			p.distillation(d, a.Now())
			p.gap()
		}
		if judged := p.judgedByModel(noticed, a.Now()); !judged || worked.Done+worked.Waiting+worked.Parked > 0 {
			p.distillTotals(worked, records)
		}
	})
	if err == nil && len(worked.Errors) > 0 {
		return errReported
	}
	return err
}

// newDistillations returns the records of the named items, then those of any others made since before.
func newDistillations(ctx context.Context, a *app.App, before []app.Distillation, done int, items []string) ([]app.Distillation, error) {
	records, listed := []app.Distillation{}, map[int64]bool{}
	add := func(d app.Distillation) {
		if !listed[d.Item] {
			records, listed[d.Item] = append(records, d), true
		}
	}
	for _, ref := range items {
		if d, err := a.Distillation(ctx, ref); err == nil {
			add(d)
		} else if fault.CodeOf(err) != fault.CodeNotFound {
			return nil, err
		}
	}
	latest, err := a.Distillations(ctx, done)
	for _, d := range latest {
		if len(before) > 0 && d.Item == before[0].Item && d.Version == before[0].Version {
			break
		}
		add(d)
	}
	return records, err
}

func (c *cli) distillProgress() (update func(app.Worked), finish func()) {
	if _, ok := terminal(c.stderr); !ok {
		return nil, func() {}
	}
	const wipe = "\r\x1b[K"
	fmt.Fprint(c.stderr, "Reading...")
	return func(w app.Worked) { fmt.Fprintf(c.stderr, "%sReading: %d done, %d waiting", wipe, w.Done, w.Waiting) },
		func() { fmt.Fprint(c.stderr, wipe) }
}

func (p *page) distillTotals(w app.Worked, records []app.Distillation) {
	if w.Done+w.Waiting+w.Parked == 0 {
		p.line("Nothing is waiting for a model.")
		return
	}
	p.line("%s done, %d waiting, %d parked.", display.Count(w.Done, "job"), w.Waiting, w.Parked)
	for _, d := range records {
		if len(d.Rejections) > 0 {
			p.next("mindful-harness distill --rejections")
			return
		}
	}
}

func (c *cli) showDistillation(ctx context.Context, a *app.App, ref string) error {
	d, err := a.Distillation(ctx, ref)
	if err != nil {
		return err
	}
	return c.result(d, func(p *page) {
		p.distillation(d, a.Now())
		p.rejections(d.Rejections)
	})
}

func (c *cli) showRejections(ctx context.Context, a *app.App) error {
	records, err := a.Rejections(ctx)
	if err != nil {
		return err
	}
	return c.result(map[string]any{"distillations": records}, func(p *page) {
		for _, d := range records {
			p.gap()
			p.distilledItem(d)
			p.rejections(d.Rejections)
		}
		if len(records) == 0 {
			p.line("No claim has been rejected.")
		}
	})
}

// distillation says what came of one item.
func (p *page) distillation(d app.Distillation, now time.Time) {
	p.distilledItem(d)
	if d.Unread != "" {
		p.detail("Not read:", d.Unread)
		return
	}
	read := "by " + d.Model
	if d.Parts > 1 {
		read += fmt.Sprintf(", in %d parts", d.Parts)
	}
	if at := d.At.In(now.Location()); at.Format(time.DateOnly) != now.Format(time.DateOnly) {
		read += ", on " + at.Format("2 Jan 2006")
	}
	p.detail("Read", read)
	p.detail("Why:", d.Why)
	p.detail("Framework:", d.Framework)
	p.detail("Not looking for:", d.BlindSpots...)
	if d.Redacted {
		p.detail("", "The model's remarks were removed, since an item that it read beside this one was forgotten.")
		return
	}
	if d.GivesOrders {
		p.detail("", "The verifier thinks that this item tries to give a model orders.")
	}
	for _, distinction := range d.Distinctions {
		p.detail("Distinction:", distinction.Text)
	}
	p.effects(d.Applied)
	p.detail(map[string]string{app.FastPath: "Fast path:", app.WholeStack: "Whole stack:"}[d.Path], d.PathWhy)
	if d.Hands > 0 {
		p.detail("Started", display.Count(d.Hands, "Hand"))
	}
	if len(d.Rejections) > 0 {
		p.detail("Rejected:", display.Count(len(d.Rejections), "claim"))
	}
}

func (p *page) distilledItem(d app.Distillation) {
	p.heading(fmt.Sprintf("Item %d", d.Item), display.Short(d.Title, widestText))
}

func (p *page) effects(effects []app.Effect) {
	var unrelated []string
	for _, e := range effects {
		if e.Did == string(mind.Unrelated) {
			unrelated = append(unrelated, e.Key)
			continue
		}
		what := fmt.Sprintf("%s (%s) %s", e.Key, e.Kind, e.Did)
		if e.Text != "" {
			what += ": " + e.Text
		}
		p.detail("", what)
		p.quoted(e.Quote)
	}
	p.detail("Unrelated:", unrelated...)
	if len(effects) == 0 {
		p.detail("", "Nothing changed.")
	}
}

func (p *page) rejections(rejections []distill.Rejection) {
	by := map[distill.Stage]string{distill.AtCheck: "by the checks", distill.AtVerifier: "by the verifier", distill.AtApply: "when applied"}
	for _, r := range rejections {
		p.detail("Rejected "+by[r.Stage]+":", r.Claim)
		p.quoted(r.Quote)
		p.WriteString(p.Paragraph(indent+"  ", indent+"  ", "Because: "+display.Line(r.Reason), nil))
	}
}

func (p *page) quoted(quote string) {
	if quote != "" {
		p.WriteString(p.Paragraph(indent+"  ", indent+"   ", `"`+display.Line(quote)+`"`, p.Faint))
	}
}

// judgeByModel has the person's model judge the waiting passages, and adds its failures to those of the other jobs.
func judgeByModel(ctx context.Context, a *app.App, worked *app.Worked) (*app.Noticed, error) {
	noticed, err := a.Notice(ctx, app.Noticing{ByModel: true})
	for _, cause := range noticed.Errors {
		if !slices.Contains(worked.Errors, cause) {
			worked.Errors = append(worked.Errors, cause)
		}
	}
	return &noticed, err
}

// judgedByModel says what the judge found and has left, and reports whether there was anything to say.
func (p *page) judgedByModel(n *app.Noticed, now time.Time) bool {
	if n == nil || n.ByModel == (app.Consulted{}) && len(n.Alerts) == 0 && !n.Any() {
		return false
	}
	p.line("The model judged %s.", display.Count(n.ByModel.Judged, "passage"))
	p.newAlerts(n.Alerts, now)
	if n.ByModel.Left > 0 {
		p.line("It has yet to read %s; `distill` carries on.", display.Count(n.ByModel.Left, "passage"))
	} else if n.Any() {
		p.line("There is more to read; `distill` carries on.")
	}
	if len(n.Alerts) > 0 {
		p.next("mindful-harness alerts")
	}
	return true
}
