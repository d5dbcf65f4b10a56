package cli

import (
	"context"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
)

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
	for _, ev := range n.Alerts[:min(len(n.Alerts), evidenceShown)] {
		p.evidence(ev.Key+" "+labelOf(ev), ev, now)
	}
	if more := len(n.Alerts) - evidenceShown; more > 0 {
		p.line("And %s more.", display.Count(more, "alert"))
	}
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
