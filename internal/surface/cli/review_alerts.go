package cli

import (
	"context"
	"fmt"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

func (c *cli) reviewAlerts(ctx context.Context, a *app.App, t tour) error {
	for ; t.At < len(t.Keys); t.At++ {
		// An earlier answer may have closed this alert too.
		why, err := a.Why(ctx, t.Keys[t.At])
		if err != nil {
			return err
		}
		if why.OpenAlert == nil {
			continue
		}
		t.Seen = fmt.Sprint(why.Revision, why.Showing(evidenceShown))
		c.pause(t)
		key, err := c.offerAlert(a, why, fmt.Sprintf("%d of %d", t.At+1, len(t.Keys)), len(t.Answered) > 0)
		switch {
		case err != nil:
			return err
		case key == "q":
			return errQuit
		case key == "u":
			last := len(t.Answered) - 1
			t.At, t.Answered = t.Answered[last]-1, t.Answered[:last]
			err = c.undoLast(ctx, a)
		case key != "n":
			var changed app.Changed
			if changed, err = c.answerAlert(ctx, a, why, key, app.Seeing(why.Showing(evidenceShown)...)); err == nil {
				t.Answered = append(t.Answered, t.At)
				if len(changed.Answered) > 0 { // the entry may have more to show
					t.At--
				}
			} else if code := fault.CodeOf(err); code == fault.CodeInvalid || code == fault.CodeRefused || code == fault.CodeStale {
				c.warn(err.Error())
				t.At, err = t.At-1, nil
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *cli) offerAlert(a *app.App, why app.Why, place string, canUndo bool) (string, error) {
	err := c.print(func(p *page) {
		p.WriteString("\n")
		p.aside("%s", place)
		e := why.Entry
		e.Alert = "" // it follows in full
		p.entry(e, a.Now())
		p.alertBody(why.OpenAlert.Narrowed(evidenceShown), a.Now(), evidenceShown)
		if why.Against != nil {
			p.evidence(labelOf(*why.Against), *why.Against, a.Now())
		}
	})
	if err != nil {
		return "", err
	}
	choices := []string{"[k]eep", "[r]evise", "[s]nooze", "[d]ismiss", "re[t]ire", "[n]ext"}
	if proposalOf(*why.OpenAlert) != nil {
		choices = append([]string{"[a]ccept"}, choices...)
	}
	if canUndo {
		choices = append(choices, "[u]ndo")
	}
	return c.choose(append(choices, "[q]uit")...)
}

func (c *cli) answerAlert(ctx context.Context, a *app.App, why app.Why, key string, view *app.InView) (none app.Changed, err error) {
	e := why.Entry
	switch key {
	case "r":
		return c.reviseAtPrompt(ctx, a, e, view)
	case "a":
		return c.acceptProposal(ctx, a, e.Key, proposalOf(*why.OpenAlert).ID, view)
	}
	actions := map[string]mind.Action{"k": mind.Keep, "s": mind.Snooze, "d": mind.Dismiss, "t": mind.Retire}
	r := app.Response{Action: actions[key], Key: e.Key, Base: e.Revision, InView: view, Examines: e.Alert == mind.AlertCertainty}
	if r.Action == mind.Snooze {
		r.Until, err = when.Start(defaultSnooze, a.Now(), when.Future)
	} else if r.Action == mind.Keep && e.Held {
		r.Reason, err = c.ask("What would change your mind?")
	}
	if err != nil {
		return none, err
	}
	return c.respond(ctx, a, r)
}

func (c *cli) reviseAtPrompt(ctx context.Context, a *app.App, e app.Entry, view *app.InView) (changed app.Changed, err error) {
	h := app.Holding{Kind: e.Kind, Key: e.Key, Base: e.Revision, InView: view}
	value, err := c.ask("What do you hold now? (Enter leaves it)")
	if err != nil {
		return changed, err
	}
	if value != "" {
		h.Draft.Value = &value
	}
	if e.Confidence != nil {
		if h.Draft.Confidence, err = c.askConfidence(*e.Confidence); err != nil {
			return changed, err
		}
	}
	if h.Reason, err = c.ask("Because? (Enter skips)"); err != nil {
		return changed, err
	}
	if changed, err = c.hold(ctx, a, h); err != nil {
		return changed, err
	}
	return changed, c.print(func(p *page) { p.held(changed, a.Now()) })
}
