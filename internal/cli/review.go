package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/plain"
	"github.com/mindful-harness/mindful-harness/internal/when"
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
			if _, seen := terminal(c.stdout); !seen || !c.interactive() {
				return c.listReview(a, alerts, passages)
			}
			// Answering the alert answers the passages too, so they come only without one.
			if len(alerts) > 0 {
				c.tell("Keep stands by the entry, snooze waits a week, dismiss calls the alert irrelevant, and retire stops holding it.")
				err = c.reviewAlerts(ctx, a, alerts)
			} else if len(passages) > 0 {
				err = c.reviewPassages(ctx, a, passages)
			}
			if err != nil && !errors.Is(err, errQuit) {
				return err
			}
			left, err := a.Alerts(ctx)
			if err != nil {
				return err
			}
			return c.print(func(p *page) { p.line("%s open.", plain.Count(len(left), "alert")) })
		}),
	}
}

func unjudged(ctx context.Context, a *app.App, key string) (passages []mind.Evidence, err error) {
	why, err := a.Why(ctx, key)
	for _, ev := range why.Evidence {
		if ev.Label == mind.Related && ev.Answer == "" && !ev.Arrival() {
			passages = append(passages, ev.Evidence)
		}
	}
	return passages, err
}

func (c *cli) listReview(a *app.App, alerts []mind.Alert, passages []mind.Evidence) error {
	return c.result(map[string]any{"alerts": alerts, "related": append([]mind.Evidence{}, passages...)}, func(p *page) {
		p.alerts(alerts, a.Now())
		if len(alerts) > 0 {
			p.gap()
			p.line("Answer each with keep, snooze, dismiss or retire, or by revising it. For example:")
			p.next(plain.Command("keep", alerts[0].Key))
		}
		if len(passages) > 0 {
			p.gap()
			for _, ev := range passages[:min(len(passages), evidenceShown)] {
				p.evidence(labelOf(ev), ev, a.Now())
			}
			p.line("Judge each with --supports, --challenges or --unrelated. For example:")
			p.next(plain.Command("judge --supports", passages[0].Key, fmt.Sprint(passages[0].Item)))
		}
	})
}

func (c *cli) reviewAlerts(ctx context.Context, a *app.App, alerts []mind.Alert) error {
	var answered []int
	for i := 0; i < len(alerts); i++ {
		// An earlier answer may have closed this alert too.
		why, err := a.Why(ctx, alerts[i].Key)
		if err != nil {
			return err
		}
		if why.OpenAlert == nil {
			continue
		}
		key, err := c.offerAlert(a, why, fmt.Sprintf("%d of %d", i+1, len(alerts)), len(answered) > 0)
		switch {
		case err != nil:
			return err
		case key == "q":
			return errQuit
		case key == "u":
			i, answered = answered[len(answered)-1]-1, answered[:len(answered)-1]
			err = c.undoLast(ctx, a)
		case key != "n":
			if err = c.answerAlert(ctx, a, why, key); err == nil {
				answered = append(answered, i)
			} else if code := fault.CodeOf(err); code == fault.CodeInvalid || code == fault.CodeRefused || code == fault.CodeStale {
				c.warn(err.Error())
				i, err = i-1, nil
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
		p.alertBody(*why.OpenAlert, a.Now(), evidenceShown)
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

func (c *cli) answerAlert(ctx context.Context, a *app.App, why app.Why, key string) (err error) {
	e := why.Entry
	switch key {
	case "r":
		return c.reviseAtPrompt(ctx, a, e)
	case "a":
		return c.acceptProposal(ctx, a, e.Key, proposalOf(*why.OpenAlert).ID)
	}
	actions := map[string]mind.Action{"k": mind.Keep, "s": mind.Snooze, "d": mind.Dismiss, "t": mind.Retire}
	r := app.Response{Action: actions[key], Key: e.Key, Base: e.Revision}
	if r.Action == mind.Snooze {
		r.Until, err = when.Start(defaultSnooze, a.Now(), when.Future)
	} else if r.Action == mind.Keep && e.Held {
		r.Reason, err = c.ask("What would change your mind?")
	}
	if err != nil {
		return err
	}
	return c.respond(ctx, a, r)
}

func (c *cli) reviseAtPrompt(ctx context.Context, a *app.App, e app.Entry) error {
	h := app.Holding{Kind: e.Kind, Key: e.Key, Base: e.Revision}
	value, err := c.ask("What do you hold now? (Enter leaves it)")
	if err != nil {
		return err
	}
	if value != "" {
		h.Draft.Value = &value
	}
	if e.Confidence != nil {
		if h.Draft.Confidence, err = c.askConfidence(*e.Confidence); err != nil {
			return err
		}
	}
	if h.Reason, err = c.ask("Because? (Enter skips)"); err != nil {
		return err
	}
	changed, err := c.hold(ctx, a, h)
	if err != nil {
		return err
	}
	return c.print(func(p *page) { p.held(changed, a.Now()) })
}

func (c *cli) reviewPassages(ctx context.Context, a *app.App, passages []mind.Evidence) error {
	why, err := a.Why(ctx, passages[0].Key)
	if err != nil {
		return err
	}
	for i, ev := range passages {
		err := c.print(func(p *page) {
			p.WriteString("\n")
			p.aside("%d of %d", i+1, len(passages))
			p.entry(why.Entry, a.Now())
			p.evidence(labelOf(ev), ev, a.Now())
		})
		if err != nil {
			return err
		}
		key, err := c.choose("[s]upports", "[c]hallenges", "[u]nrelated", "[n]ext", "[k]eep and skip the rest", "[q]uit")
		label, judged := map[string]mind.Label{"s": mind.Supported, "c": mind.Challenged, "u": mind.Unrelated}[key]
		switch {
		case err != nil || key == "q":
			return err
		case key == "k":
			return c.answerAlert(ctx, a, why, key)
		case judged:
			if _, err := a.Judge(ctx, app.Judgement{Key: ev.Key, Item: strconv.FormatInt(ev.Item, 10), Label: label}); err != nil {
				return err
			}
		}
	}
	return nil
}
