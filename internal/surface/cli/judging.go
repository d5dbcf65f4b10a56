package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// judgeNew judges what a command has just stored. That is on disk by now, so a judge that fails is only a warning.
func (c *cli) judgeNew(ctx context.Context, a *app.App) (app.Noticed, error) {
	ctx = c.offerModels(ctx, a)
	progress, finish := c.judgingProgress()
	noticed, err := a.Notice(ctx, app.Noticing{Progress: progress})
	finish()
	if err != nil && ctx.Err() != nil {
		return noticed, ctx.Err()
	}
	if err != nil {
		noticed.Errors = append(noticed.Errors, err.Error())
	}
	for _, cause := range noticed.Errors {
		c.warn("warning: stored, but not all is judged: " + cause)
	}
	return noticed, nil
}

// judgingProgress keeps one line on a terminal up to date with what is left.
func (c *cli) judgingProgress() (update func(app.Noticed), finish func()) {
	if _, ok := terminal(c.stderr); !ok {
		return nil, func() {}
	}
	const clearLine = "\r\x1b[K"
	shown := false
	finish = func() {
		if shown {
			fmt.Fprint(c.stderr, clearLine)
		}
	}
	return func(n app.Noticed) {
		if finish(); n.Any() {
			shown = true
			fmt.Fprintf(c.stderr, "Judging; Ctrl-C loses nothing. Left: %s", n.Unjudged)
		}
	}, finish
}

// noticed writes the alerts that judging opened, and what it has left.
func (p *page) newAlerts(alerts []mind.Evidence, now time.Time) {
	for _, ev := range alerts[:min(len(alerts), evidenceShown)] {
		p.evidence(ev.Key+" "+labelOf(ev), ev, now)
	}
	if more := len(alerts) - evidenceShown; more > 0 {
		p.detail("", fmt.Sprintf("and %d more challenged", more))
	}
}

func (p *page) noticed(n app.Noticed, now time.Time) {
	p.newAlerts(n.Alerts, now)
	if n.Any() {
		p.line("%s", brief.Caveat(n.Unjudged))
	}
}
