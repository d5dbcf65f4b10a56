package cli

import (
	"context"
	"slices"
	"strconv"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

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
