package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
)

func (c *cli) notify() *cobra.Command {
	list := c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
		channels, err := a.Channels(ctx)
		if err != nil {
			return err
		}
		return c.result(map[string]any{"channels": channels}, func(p *page) { p.channels(channels, a.Now()) })
	})
	cmd := &cobra.Command{
		Use: "notify", Short: "Send alerts and the daily brief to the desktop, ntfy, chat or mail", Args: takes(0, 0), RunE: list,
		Example: examples("notify add desktop", "notify test", "notify list"),
	}
	cmd.AddCommand(c.notifyAdd(), c.notifyTest(), c.notifySend(), c.notifyRemove(),
		&cobra.Command{Use: "list", Short: "List the channels, and how each is doing", Args: takes(0, 0), Example: examples("notify list"), RunE: list})
	return cmd
}

func (p *page) channels(channels []app.Channel, now time.Time) {
	if len(channels) == 0 {
		p.line("There is no channel yet; see `mindful-harness notify add --help`.")
	}
	for _, c := range channels {
		p.channel(c)
		if !c.LastSent.IsZero() {
			p.detail("Last sent:", when.Moment(c.LastSent, now))
		}
		if c.Failures > 0 {
			p.detail("Failed "+display.Count(c.Failures, "time")+":", c.Cause)
			p.detail("Next try:", when.Moment(c.RetryAt, now))
		}
	}
}

func (p *page) channel(c app.Channel) {
	takes := map[string]string{"alerts": "alerts", "brief": "the daily brief", "both": "alerts and the daily brief"}
	p.heading(c.Name, takes[c.Takes]+" to "+c.Target)
}

func (c *cli) notifyTest() *cobra.Command {
	type tested struct {
		Channel string `json:"channel"`
		OK      bool   `json:"ok"`
		Detail  string `json:"detail"`
	}
	return &cobra.Command{
		Use: "test [NAME]", Short: "Send a test message to one channel, or to each", Args: takes(0, 1),
		Example: examples("notify test", "notify test desktop"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			channels, err := a.Channels(ctx)
			if err != nil {
				return err
			}
			var results []tested
			var failure error
			for _, channel := range channels {
				if len(args) > 0 && !strings.EqualFold(args[0], channel.Name) {
					continue
				}
				result := tested{channel.Name, true, "sent"}
				if err := a.TestChannel(ctx, channel.Name); err != nil {
					result.OK, result.Detail, failure = false, err.Error(), fault.Failed("a test message was not sent", "")
				}
				results = append(results, result)
			}
			if results == nil {
				return fault.NotFound("there is no such channel to test", "`notify list` shows them")
			}
			return c.resultThen(failure, map[string]any{"tests": results}, func(p *page) {
				for _, result := range results {
					p.heading(result.Channel, result.Detail)
				}
			})
		}),
	}
}

func (c *cli) notifySend() *cobra.Command {
	return &cobra.Command{
		Use: "send", Short: "Send what is due now, as serve does by itself", Args: takes(0, 0),
		Long:    "Send each new alert, and the daily brief if it is due. Run it after `sync` if you use cron and no daemon.",
		Example: examples("notify send"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
			if _, err := a.Check(ctx, ""); err != nil {
				return err
			}
			round, err := a.Deliver(ctx)
			if err != nil {
				return err
			}
			var failure error
			if len(round.Errors) > 0 {
				failure = fault.Failed(strings.Join(round.Errors, "; "), "")
			}
			return c.resultThen(failure, round, func(p *page) {
				if round.Held > 0 {
					p.line("Sent %s; %d held for later.", display.Count(round.Sent, "message"), round.Held)
				} else {
					p.line("Sent %s.", display.Count(round.Sent, "message"))
				}
			})
		}),
	}
}

// resultThen prints a result, and then fails if failure is not nil.
func (c *cli) resultThen(failure error, value any, words func(*page)) error {
	if err := c.result(value, words); err != nil {
		return err
	}
	return failure
}

func (c *cli) notifyRemove() *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Short: "Stop sending to a channel", Args: takes(1, 1), Example: examples("notify remove desktop"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			removed, account, err := a.RemoveChannel(ctx, args[0])
			if err != nil {
				return err
			}
			if account != "" {
				if err := credential.Delete(account); err != nil {
					c.warn(err.Error())
				}
			}
			return c.result(map[string]any{"removed": removed}, func(p *page) { p.line("Removed %s.", removed.Name) })
		}),
	}
}
