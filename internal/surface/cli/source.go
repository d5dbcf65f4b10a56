package cli

import (
	"context"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
)

func (c *cli) source() *cobra.Command {
	list := c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
		sources, err := a.Sources(ctx)
		if err != nil {
			return err
		}
		return c.result(map[string]any{"sources": sources}, func(p *page) { p.sources(sources, a.Now()) })
	})
	cmd := &cobra.Command{
		Use: "source", Short: "Add and manage mailboxes, feeds, calendars and folders", Args: takes(0, 0), RunE: list,
		Example: examples("source add folder ~/Notes", "source list", "source test"),
	}
	cmd.AddCommand(c.sourceAdd(), c.sourceTest(), c.sourcePauser("pause", "Stop reading a source for now", true),
		c.sourcePauser("resume", "Read a paused source again", false), c.sourceRemove(),
		&cobra.Command{Use: "list", Short: "List the sources, and how each is doing", Args: takes(0, 0), Example: examples("source list"), RunE: list})
	return cmd
}

func (p *page) sources(sources []app.Source, now time.Time) {
	if len(sources) == 0 {
		p.line("There is no source yet; see `mindful-harness source add --help`.")
	}
	var rows [][]string
	for _, s := range sources {
		read := "never read"
		if !s.LastRead.IsZero() {
			read = "read " + when.Moment(s.LastRead, now)
		}
		rows = append(rows, []string{s.Name, string(s.Kind), s.State, read, s.Location})
	}
	p.table("", rows)
	for _, s := range sources {
		if s.Cause != "" && !s.Paused {
			p.gap()
			p.heading(s.Name, s.Cause)
		}
		p.gaps(s.Name, s.Health)
	}
}

// gaps names what a source has and the Mind lacks.
func (p *page) gaps(name string, h app.Health) {
	const named = 10
	if h.Gaps() == "" {
		return
	}
	p.gap()
	p.heading(name, h.Gaps())
	for _, s := range h.Skipped[:min(len(h.Skipped), named)] {
		p.detail("", "Skipped "+s.File+": "+s.Cause)
	}
	if len(h.Skipped) > named {
		p.detail("", "`source list --json` has the rest.")
	}
	if len(h.Skipped) > 0 && h.Skipped[len(h.Skipped)-1].Unknown {
		p.detail("", "To leave out a kind of file, add the source again with --ignore '*.png' or the like.")
	}
}

func (c *cli) sourceTest() *cobra.Command {
	type tested struct {
		Source string `json:"source"`
		OK     bool   `json:"ok"`
		Detail string `json:"detail"`
	}
	return &cobra.Command{
		Use: "test [NAME...]", Short: "Reach each source, and say what is there or what is wrong", Args: takes(0, math.MaxInt),
		Example: examples("source test", "source test work"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, names []string) error {
			names, err := namedOrActive(ctx, a, names)
			if err != nil {
				return err
			}
			sources, err := a.Sources(ctx)
			if err != nil {
				return err
			}
			results, outcome := []tested{}, error(nil)
			for _, name := range names {
				found, err := a.TestSource(ctx, name)
				if ctx.Err() != nil {
					return ctx.Err()
				}
				if err != nil {
					found, outcome = err.Error(), errReported
					c.warn(name + ": " + found)
				}
				results = append(results, tested{name, err == nil, found})
			}
			if err := c.result(map[string]any{"sources": results}, func(p *page) {
				for _, r := range results {
					if r.OK {
						p.heading(r.Source, "works: "+r.Detail)
					}
				}
				for _, s := range sources {
					if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, s.Name) }) {
						p.gaps(s.Name, s.Health)
					}
				}
				if len(results) == 0 {
					p.sources(nil, a.Now())
				}
			}); err != nil {
				return err
			}
			return outcome
		}),
	}
}

func (c *cli) sourcePauser(verb, short string, paused bool) *cobra.Command {
	return &cobra.Command{
		Use: verb + " NAME", Short: short, Args: takes(1, 1), Example: examples("source " + verb + " work"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			s, err := a.PauseSource(ctx, args[0], paused)
			if err != nil {
				return err
			}
			return c.result(s, func(p *page) { p.sources([]app.Source{s}, a.Now()) })
		}),
	}
}

func (c *cli) sourceRemove() *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Short: "Stop reading a source for good; its items stay", Args: takes(1, 1), Example: examples("source remove work"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			s, warning, err := a.RemoveSource(ctx, args[0])
			if err != nil {
				return err
			}
			if warning != "" {
				c.warn("warning: " + warning)
			}
			return c.result(s, func(p *page) { p.line("Removed %s. What was read from it stays.", display.Line(s.Name)) })
		}),
	}
}

func (c *cli) sourceAdd() *cobra.Command {
	var spec source.Spec
	var since string
	var every time.Duration
	var how login
	cmd := &cobra.Command{
		Use: "add KIND PATH-OR-ADDRESS", Short: "Add a mailbox, feed, calendar, web page, folder or repository", Args: takes(2, 2), ValidArgs: source.KindsAndProviders(),
		Long: "Add a source of one of these kinds:\n" + strings.Join(source.KindsAndProviders(), ", ") + ".\n" +
			"The first four take your mail address, and know the rest. A mailbox is read from 90 days\nback, newest first, unless --since says otherwise.\n" +
			"It is only ever read. An OPML file adds each of its feeds, and adding a location again\n" +
			"updates its source. A password is never an argument: on a terminal it is asked for and\n" +
			"kept in the OS keyring, unless you name a variable or a command that gives it.",
		Example: examples("source add gmail ana@gmail.com", "source add outlook ana@example.org --client-id ID",
			"source add imap imap.example.org --user ana@example.org --since 30d --name work",
			"source add page https://example.org/pricing --select main",
			"source add feed https://example.org/feed.xml", "source add feed subscriptions.opml",
			"source add calendar https://dav.example.org --user ana --password-command 'pass show dav'",
			"source add folder ~/Notes --ignore drafts"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) (err error) {
			spec.Kind, spec.Location = source.Kind(strings.ToLower(args[0])), args[1]
			spec.PublicOnly = !a.Caller().IsOperator() // so that getLogin, too, refuses before it opens a file
			if provider, known := source.ProviderNamed(spec.Kind); known {
				if spec, err = provider.Spec(spec, how.server); err != nil {
					return err
				}
				how.provider = provider
			} else if how.server != "" {
				return fault.Invalid("--server is for a mail provider", "give the address in its usual place")
			}
			if spec.AllMail = strings.EqualFold(since, "all"); since != "" && !spec.AllMail {
				if spec.Since, err = when.Start(since, a.Now(), when.Past); err != nil {
					return err
				}
			}
			if spec.CAFile != "" {
				if spec.CAFile, err = filepath.Abs(spec.CAFile); err != nil {
					return err
				}
			}
			kept, err := c.getLogin(ctx, &spec, how)
			if err != nil {
				return err
			}
			added, err := a.AddSource(ctx, spec, every)
			if err != nil && kept {
				_ = spec.Password.Discard() // the refusal matters more
			}
			if c.caller != nil {
				err = c.caller.hand(added, err)
			}
			if err != nil {
				return err
			}
			return c.result(map[string]any{"sources": added}, func(p *page) { p.sourcesAdded(added, a.Now()) })
		}),
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&spec.Name, "name", "", "the `name` that its items are filed under")
	f.StringVar(&since, "since", "", "leave out what is older than this `date`; all reads a whole mailbox")
	f.DurationVar(&every, "every", 0, "the `time` between reads by serve (1h for a feed, 15m for a calendar, 6h for a page, otherwise 5m)")
	f.StringArrayVar(&spec.Mailboxes, "mailbox", nil, "an IMAP `mailbox` to read, in place of INBOX")
	f.StringArrayVar(&spec.Ignore, "ignore", nil, "leave out the files that match this `pattern`")
	f.StringVar(&spec.Select, "select", "", "watch only the part of a page that matches this `CSS`")
	f.BoolVar(&spec.WithJunk, "with-junk", false, withJunkUsage)
	f.StringVar(&spec.User, "user", "", "the `account` to log in as")
	f.StringVar(&spec.Password.Env, "password-env", "", "the environment `variable` that has the password")
	f.StringVar(&spec.Password.Command, "password-command", "", "a `command` that prints the password")
	f.BoolVar(&spec.OAuth, "oauth", false, "the password is an OAuth access token")
	f.StringVar(&spec.CAFile, "ca-file", "", "a `file` of certificates to trust beside the system's")
	how.addFlags(f)
	atMostOneOf(cmd, "password-env", "password-command")
	atMostOneOf(cmd, "client-id", "client-file")
	return cmd
}

func (p *page) sourcesAdded(added []app.Source, now time.Time) {
	if len(added) == 1 {
		p.heading(added[0].Name, string(added[0].Kind)+", "+added[0].Location)
		if since := added[0].Since; added[0].Kind == source.IMAP && !since.IsZero() {
			p.detail("", "It reads mail from "+when.Day(since, now)+" on, the newest first. For older mail, add it again with --since DATE or --since all.")
		}
		p.next(display.Command("source test", added[0].Name))
	} else {
		p.line("Added %s.", display.Count(len(added), "feed"))
	}
	p.line("`sync` reads your sources once, and `serve` keeps reading them.")
}

func (c *cli) sync() *cobra.Command {
	var withModel bool
	cmd := &cobra.Command{
		Use: "sync [SOURCE...]", Short: "Read what is new in each source, once",
		Long:    "Read each source that is not paused, or only those named. One that fails holds up no\nother, and the exit status is then 1. Then judge what has not been judged, new or not.",
		Example: examples("sync", "sync work --with-llm"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, names []string) error {
			if withModel {
				a = a.Distilling("")
			}
			all, err := syncAll(ctx, a, names)
			if err != nil {
				return err
			}
			judged, err := c.judgeNew(ctx, a)
			if err != nil {
				return err
			}
			if withModel {
				if err := c.distilIngested(ctx, a, &ingestReport{}); err != nil {
					return err
				}
			}
			return c.reportSync(all, judged, a)
		}),
	}
	cmd.Flags().BoolVar(&withModel, "with-llm", false, "have a model distil the new items that are worth it")
	return cmd
}

// namedOrActive returns names or, if there are none, those of the sources that are not paused.
func namedOrActive(ctx context.Context, a *app.App, names []string) ([]string, error) {
	if len(names) > 0 {
		return names, nil
	}
	sources, err := a.Sources(ctx)
	for _, s := range sources {
		if !s.Paused && (a.Caller().IsOperator() || s.PublicOnly) { // a holder cannot read the operator's
			names = append(names, s.Name)
		}
	}
	return names, err
}

const sourcesAtOnce = 8

func syncAll(ctx context.Context, a *app.App, names []string) ([]app.Synced, error) {
	names, err := namedOrActive(ctx, a, names)
	if err != nil {
		return nil, err
	}
	all := make([]app.Synced, len(names))
	var group errgroup.Group
	group.SetLimit(sourcesAtOnce)
	for i, name := range names {
		group.Go(func() (err error) {
			all[i], err = a.SyncSource(ctx, name)
			return err
		})
	}
	return all, group.Wait()
}

func (c *cli) reportSync(all []app.Synced, judged app.Noticed, a *app.App) error {
	var total app.Ingested
	failed := false
	for _, s := range all {
		for _, problem := range slices.Concat(s.Warnings, s.Errors, []string{s.Failure}) {
			if problem != "" {
				c.warn(s.Source + ": " + problem)
			}
		}
		failed = failed || s.Failure != "" || s.Failed > 0
		total.Add(s.Ingested)
	}
	err := c.result(map[string]any{"sources": all, "added": total.Added, "judged": judged, "ok": !failed}, func(p *page) {
		if len(all) == 0 {
			p.line("There is no source to read; see `mindful-harness source add --help`.")
			p.noticed(judged, a.Now())
			return
		}
		p.ingested(ingestReport{Ingested: total, Judged: judged}, a.Now())
		for _, s := range all {
			p.gaps(s.Source, app.Health{Skipped: s.Skipped, Backlog: s.Backlog})
		}
	})
	if err == nil && failed {
		return errReported
	}
	return err
}
