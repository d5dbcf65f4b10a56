package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
)

// An ingestReport is what was read, and what a model made of it.
type ingestReport struct {
	app.Ingested
	Judged       app.Noticed       `json:"judged"`
	Work         *app.Worked       `json:"work,omitempty"`
	Distillation *app.Distillation `json:"distillation,omitempty"` // of an item that came alone
}

// distilIngested works through what an ingest queued. The items are stored by
// now, so a model that fails is only a warning.
func (c *cli) distilIngested(ctx context.Context, a *app.App, report *ingestReport) error {
	var shift app.Shift
	if report.Alone() {
		shift.Item = report.LastItem
	}
	if _, seen := terminal(c.stderr); seen && report.Queued > 0 {
		c.tell(fmt.Sprintf("Stored. Sending %s to the model; if you interrupt, `distill` carries on.", display.Count(report.Queued, "item")))
	}
	worked, err := a.Work(ctx, shift)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		worked.Errors = append(worked.Errors, err.Error())
	}
	for _, cause := range worked.Errors {
		c.warn("warning: stored, and left queued for `distill`: " + cause)
	}
	if report.Work = &worked; report.Alone() {
		if d, err := a.Distillation(ctx, fmt.Sprint(report.LastItem)); err == nil {
			report.Distillation = &d
		}
	}
	return nil
}

func (p *page) distilledInIngest(report ingestReport, now time.Time) {
	switch {
	case report.Distillation != nil:
		p.gap()
		p.distillation(*report.Distillation, now)
	case report.Work != nil && !report.Alone():
		p.line("%d of them were worth a model. %s done, %d waiting.", report.Queued, display.Count(report.Work.Done, "job"), report.Work.Waiting)
	}
}
