package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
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
				e, err := a.Find(ctx, args[0])
				if err != nil {
					return err
				}
				alerts = slices.DeleteFunc(alerts, func(alert mind.Alert) bool { return alert.Key != e.Key })
				if passages, err = unjudged(ctx, a, e.Key); err != nil {
					return err
				}
			}
			if c.style.Width == 0 || !c.interactive() {
				return c.listReview(a, alerts, passages)
			}
			t := tourOf(alerts, passages)
			if err := c.resume(&t); err != nil {
				return err
			}
			if len(t.Keys) > 0 {
				c.tell(summary(alerts) + " Keep stands by the entry, snooze waits a week, dismiss calls the alert irrelevant, and retire stops holding it.")
				err = c.reviewAlerts(ctx, a, t)
			} else if len(passages) > 0 {
				err = c.reviewPassages(ctx, a, t, passages)
			}
			if err != nil && !errors.Is(err, errQuit) {
				return err
			}
			c.pause(tour{}) // so that the last word is heard, whatever was answered
			left, err := a.Alerts(ctx)
			if err != nil {
				return err
			}
			return c.print(func(p *page) { p.line("%s open.", display.Count(len(left), "alert")) })
		}),
	}
}

func tourOf(alerts []mind.Alert, passages []mind.Evidence) (t tour) {
	for _, alert := range alerts {
		t.Keys = append(t.Keys, alert.Key)
	}
	if t.Keys == nil { // an alert comes first
		for _, ev := range passages {
			t.Passages = append(t.Passages, ev.Seq)
		}
	}
	return t
}

func (c *cli) listReview(a *app.App, alerts []mind.Alert, passages []mind.Evidence) error {
	return c.result(map[string]any{"alerts": alerts, "related": append([]mind.Evidence{}, passages...)}, func(p *page) {
		if len(alerts) > 0 || len(passages) == 0 {
			p.alerts(alerts, a.Now())
		}
		if len(alerts) > 0 {
			p.gap()
			p.line("Answer each with keep, snooze, dismiss or retire, or by changing its words or confidence. For example:")
			p.next(display.Command("keep", alerts[0].Key))
		}
		if len(passages) > 0 {
			p.gap()
			p.heading(passages[0].Key, display.Count(len(passages), "related passage")+" not yet judged")
			for _, ev := range passages[:min(len(passages), evidenceShown)] {
				p.evidence(labelOf(ev), ev, a.Now())
			}
			p.line("Judge each with --supports, --challenges or --unrelated. For example:")
			p.next(display.Command("judge --supports", passages[0].Key, fmt.Sprint(passages[0].Item)))
		}
	})
}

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
				if len(changed.Answered) > 0 || changed.Kind != why.Kind { // the entry may have more to show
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
	if why.Assumed {
		choices = append([]string{"[e]xamine"}, choices...)
	}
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
	case "e":
		return c.examineAtPrompt(ctx, a, why)
	case "a":
		return c.acceptProposal(ctx, a, e.Key, proposalOf(*why.OpenAlert).ID, view)
	}
	actions := map[string]mind.Action{"k": mind.Keep, "s": mind.Snooze, "d": mind.Dismiss, "t": mind.Retire}
	r := app.Response{Action: actions[key], Key: e.Key, Base: e.Revision, InView: view, Examines: e.Alert == mind.AlertCertainty}
	if r.Action == mind.Snooze {
		r.Until, err = when.Start(defaultSnooze, a.Now(), when.Future)
	} else if r.Action == mind.Keep && e.Overconfident {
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

// examineAtPrompt makes a belief of an assumption, while the evidence that suggests an alternative is in view.
func (c *cli) examineAtPrompt(ctx context.Context, a *app.App, why app.Why) (changed app.Changed, err error) {
	alternatives := why.Alternatives
	for offered := why.OpenAlert.Suggests; offered != "" || len(alternatives) < validate.Fewest; offered = "" {
		question := "What else could be so?"
		if offered != "" {
			c.tell("The quote suggests: " + offered)
			question += " (Enter takes that)"
		}
		answer, err := c.ask(question)
		if answer = cmp.Or(answer, offered); err != nil || answer == "" {
			return changed, cmp.Or(err, fault.Invalid("it stays an assumption", "two alternatives make it a belief"))
		}
		alternatives = validate.Distinct(append(alternatives, answer), why.Value)
	}
	h := app.Holding{Kind: mind.Belief, Key: why.Key, Base: why.Revision, Draft: mind.Draft{Alternatives: alternatives}, InView: app.Seeing()}
	if changed, err = a.Hold(ctx, h); err != nil {
		return changed, err
	}
	return changed, c.print(func(p *page) { p.line("It is a belief now.") })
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

func (c *cli) reviewPassages(ctx context.Context, a *app.App, t tour, passages []mind.Evidence) error {
	why, err := a.Why(ctx, passages[0].Key)
	if err != nil {
		return err
	}
	for ; t.At < len(t.Passages); t.At++ {
		i := slices.IndexFunc(passages, func(ev mind.Evidence) bool { return ev.Seq == t.Passages[t.At] })
		if i < 0 {
			continue // it has been judged since
		}
		ev := passages[i]
		c.pause(t)
		err := c.print(func(p *page) {
			p.WriteString("\n")
			p.aside("%d of %d", t.At+1, len(t.Passages))
			p.entry(why.Entry, a.Now())
			p.evidence(labelOf(ev), ev, a.Now())
		})
		if err != nil {
			return err
		}
		key, err := c.choose("[s]upports", "[c]hallenges", "[u]nrelated", "[n]ext", "[k]eep and stop", "[q]uit")
		label, judged := map[string]mind.Label{"s": mind.Supported, "c": mind.Challenged, "u": mind.Unrelated}[key]
		switch {
		case err != nil || key == "q":
			return err
		case key == "k":
			_, err = c.answerAlert(ctx, a, why, key, app.Seeing(ev.ID()))
			return err
		case judged:
			if _, err := a.Judge(ctx, app.Judgement{Key: ev.Key, Item: strconv.FormatInt(ev.Item, 10), Label: label}); err != nil {
				return err
			}
		}
	}
	return nil
}
