package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
	"github.com/mindful-harness/mindful-harness/internal/system/notify"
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
				} else if channel.Kind == notify.Desktop && runtime.GOOS == "darwin" {
					result.Detail += "; if nothing shows, allow Script Editor under System Settings, Notifications"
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
			if err := a.Check(ctx); err != nil {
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

func (c *cli) notifyAdd() *cobra.Command {
	var to notify.Channel
	var name, wanted string
	var keyring bool
	cmd := &cobra.Command{
		Use: "add KIND [TARGET]", Short: "Add a channel: desktop, ntfy, webhook or mail", Args: takes(1, 2), ValidArgs: notify.Kinds,
		Long: "Add a channel: desktop, ntfy with a topic's address, webhook with a Slack-style address,\n" +
			"or mail with a recipient. A topic or webhook address is a secret. Typed here, it is kept in\n" +
			"the Mind's file; --keyring, --url-env and --url-command keep it out.",
		Example: examples("notify add desktop --takes alerts", "notify add ntfy https://ntfy.example.org/TOPIC",
			"notify add webhook --url-env SLACK_WEBHOOK",
			"notify add mail ana@example.org --smtp smtps://smtp.example.org --user ana --password-env SMTP_PASSWORD"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) (err error) {
			to.Kind, to.Target = notify.Kind(strings.ToLower(args[0])), strings.Join(args[1:], "")
			if to.CAFile != "" {
				if to.CAFile, err = filepath.Abs(to.CAFile); err != nil {
					return err
				}
			}
			if keyring && to.Kind != notify.Mail {
				err = c.keepAddress(&to)
			} else if to.User != "" && to.Password == (credential.Ref{}) {
				err = c.keepMailPassword(&to)
			}
			if err != nil {
				return err
			}
			added, err := a.AddChannel(ctx, name, wanted, to)
			if err != nil {
				return err
			}
			return c.result(map[string]any{"channel": added}, func(p *page) {
				p.channel(added)
				p.next(display.Command("notify test", added.Name))
				p.line("`serve` sends to it as things happen, and `notify send` does so once.")
			})
		}),
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&name, "name", "", "the channel's `name`; one that is taken updates that channel")
	f.StringVar(&wanted, "takes", "both", "`what` it is sent: alerts, brief or both")
	f.StringVar(&to.URL.Env, "url-env", "", "the environment `variable` that has the address")
	f.StringVar(&to.URL.Command, "url-command", "", "a `command` that prints the address")
	f.BoolVar(&keyring, "keyring", false, "keep the address in the OS keyring, and ask for it if it is not given")
	f.StringVar(&to.Server, "smtp", "", "the mail `server`: smtps://HOST for TLS, or smtp://HOST for STARTTLS")
	f.StringVar(&to.From, "from", "", "the sender's `address`, if it is not the account or the recipient")
	f.StringVar(&to.User, "user", "", "the `account` to log in to the mail server as")
	f.StringVar(&to.Password.Env, "password-env", "", "the environment `variable` that has the mail password or ntfy token")
	f.StringVar(&to.Password.Command, "password-command", "", "a `command` that prints the mail password or ntfy token")
	f.StringVar(&to.CAFile, "ca-file", "", "a `file` of certificates to trust beside the system's")
	atMostOneOf(cmd, "url-env", "url-command", "keyring")
	atMostOneOf(cmd, "password-env", "password-command")
	return cmd
}

func channelAccount() string { return "notify-" + strings.ToLower(rand.Text()[:10]) }

func (c *cli) keepAddress(to *notify.Channel) (err error) {
	if to.Target == "" {
		if to.Target, err = c.askForKeyring("Address", "--url-env or --url-command"); err != nil {
			return err
		}
	}
	if _, err := notify.Settle(*to); err != nil {
		return err
	}
	address := to.Target
	to.Target, to.URL.Keyring = "", channelAccount()
	return credential.Store(to.URL.Keyring, address)
}

func (c *cli) keepMailPassword(to *notify.Channel) error {
	to.Password.Keyring = channelAccount()
	if _, err := notify.Settle(*to); err != nil {
		return err // before anything is typed
	}
	password, err := c.askForKeyring("Password", "--password-env or --password-command")
	if err != nil {
		return err
	}
	return credential.Store(to.Password.Keyring, password)
}

func (c *cli) askForKeyring(what, otherwise string) (string, error) {
	if !c.interactive() {
		return "", fault.Invalid("this channel needs its "+strings.ToLower(what), "give "+otherwise+", or run this on a terminal")
	}
	fmt.Fprint(c.stderr, what+", to be kept in the OS keyring: ")
	fd, _ := terminal(c.stdin)
	secret, err := term.ReadPassword(fd)
	if fmt.Fprintln(c.stderr); err != nil {
		return "", context.Canceled
	}
	return string(secret), nil
}
