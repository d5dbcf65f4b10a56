package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
)

func (c *cli) sourceAdd() *cobra.Command {
	var spec source.Spec
	var since string
	var every time.Duration
	cmd := &cobra.Command{
		Use: "add KIND PATH-OR-ADDRESS", Short: "Add a mailbox, feed, calendar, folder or repository", Args: takes(2, 2), ValidArgs: source.Kinds,
		Long: "Add a source of one of these kinds: " + strings.Join(source.Kinds, ", ") + ".\n" +
			"It is only ever read. An OPML file adds each of its feeds, and adding a location again\n" +
			"updates its source. A password is never an argument: on a terminal it is asked for and\n" +
			"kept in the OS keyring, unless you name a variable or a command that gives it.",
		Example: examples("source add imap imaps://imap.fastmail.com --user ana@example.org --since 30d --name work",
			"source add feed https://example.org/feed.xml", "source add feed subscriptions.opml",
			"source add calendar https://dav.example.org --user ana --password-command 'pass show dav'",
			"source add folder ~/Notes --ignore drafts"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) (err error) {
			spec.Kind, spec.Location = source.Kind(strings.ToLower(args[0])), args[1]
			spec.PublicOnly = a.Holder() != nil // so that askPassword, too, refuses before it opens a file
			if since != "" {
				if spec.Since, err = when.Start(since, a.Now(), when.Past); err != nil {
					return err
				}
			}
			if spec.CAFile != "" {
				if spec.CAFile, err = filepath.Abs(spec.CAFile); err != nil {
					return err
				}
			}
			if err := c.askPassword(&spec); err != nil {
				return err
			}
			added, err := a.AddSource(ctx, spec, every)
			if c.caller != nil {
				err = c.caller.hand(added, err)
			}
			if err != nil {
				return err
			}
			return c.result(map[string]any{"sources": added}, func(p *page) { p.sourcesAdded(added) })
		}),
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&spec.Name, "name", "", "the `name` that its items are filed under")
	f.StringVar(&since, "since", "", "leave out what is older than this `date`")
	f.DurationVar(&every, "every", 0, "the `time` between reads by serve (1h for a feed, 15m for a calendar, otherwise 5m)")
	f.StringArrayVar(&spec.Mailboxes, "mailbox", nil, "an IMAP `mailbox` to read, in place of INBOX")
	f.StringArrayVar(&spec.Ignore, "ignore", nil, "leave out the files that match this `pattern`")
	f.BoolVar(&spec.WithJunk, "with-junk", false, withJunkUsage)
	f.StringVar(&spec.User, "user", "", "the `account` to log in as")
	f.StringVar(&spec.Password.Env, "password-env", "", "the environment `variable` that has the password")
	f.StringVar(&spec.Password.Command, "password-command", "", "a `command` that prints the password")
	f.BoolVar(&spec.OAuth, "oauth", false, "the password is an OAuth access token")
	f.StringVar(&spec.CAFile, "ca-file", "", "a `file` of certificates to trust beside the system's")
	atMostOneOf(cmd, "password-env", "password-command")
	return cmd
}

// askPassword puts in the keyring the password of a source that logs in and has been given no other.
func (c *cli) askPassword(spec *source.Spec) error {
	if c.caller != nil || spec.Password != (credential.Ref{}) || (spec.User == "" && spec.Kind != source.IMAP) {
		return nil
	}
	trial := *spec
	trial.Password.Keyring = "source-" + strings.ToLower(rand.Text()[:10])
	if _, err := source.Settle(trial); err != nil {
		return err // before anything is typed
	}
	if !c.interactive() {
		return fault.Invalid("this source needs a password", "add --password-env VARIABLE or --password-command COMMAND, or run this on a terminal")
	}
	fmt.Fprint(c.stderr, "Password, to be kept in the OS keyring: ")
	fd, _ := terminal(c.stdin)
	password, err := term.ReadPassword(fd)
	if fmt.Fprintln(c.stderr); err != nil {
		return context.Canceled
	}
	spec.Password = trial.Password
	return credential.Store(spec.Password.Keyring, string(password))
}

func (p *page) sourcesAdded(added []app.Source) {
	if len(added) == 1 {
		p.heading(added[0].Name, string(added[0].Kind)+", "+added[0].Location)
		p.next(display.Command("source test", added[0].Name))
	} else {
		p.line("Added %s.", display.Count(len(added), "feed"))
	}
	p.line("`sync` reads your sources once, and `serve` keeps reading them.")
}
