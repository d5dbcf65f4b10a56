package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	samples "github.com/mindful-harness/mindful-harness/examples"
	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
	"github.com/mindful-harness/mindful-harness/internal/surface/daemon"
	"github.com/mindful-harness/mindful-harness/internal/surface/story"
)

// A replay is what the demo saw happen.
type replay struct {
	Events []event     `json:"events"`
	Brief  brief.Brief `json:"brief"`
	Judged bool        `json:"judged"` // by the local models; otherwise rules stood in
}

// An event is an alert at the moment it opened.
type event struct {
	Time time.Time `json:"time"`
	mind.Alert
}

func (c *cli) demo() *cobra.Command {
	var save string
	var open bool
	cmd := &cobra.Command{
		Use: "demo [founder|researcher]", Short: "Replay an invented fortnight, and print its brief", Args: takes(0, 1),
		ValidArgs: []string{"founder", "researcher"},
		Long:      "Replay an invented founder's or researcher's fortnight through the real pipeline,\nin a temporary Mind. Your own Mind is not touched.",
		Example:   examples("demo", "demo --open", "demo researcher", "demo --save demo.db", "--state demo.db review"),
		RunE: func(cmd *cobra.Command, args []string) error {
			name := strings.ToLower(strings.Join(args, ""))
			folder, ok := map[string]string{"": "founders-inbox", "founder": "founders-inbox", "researcher": "researchers-claims"}[name]
			if !ok {
				return fault.Invalid(fmt.Sprintf("there is no demo %q", name), "use founder or researcher")
			}
			if app.IsPostgres(save) {
				return fault.Invalid("the demo is saved only to a file", "name one, then `export` it and `import` that")
			}
			if _, err := os.Lstat(save); err == nil {
				return fault.Invalid(save+" already exists", "give --save the name of a new file")
			}
			dir, err := os.MkdirTemp("", "mindful-harness-demo-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			s, err := story.Load(samples.Files, folder, dir)
			if err != nil {
				return err
			}
			state := cmp.Or(save, filepath.Join(dir, "mind.db"))
			played, err := c.play(cmd.Context(), s, state)
			if err != nil {
				return err
			}
			if open {
				return c.showDemo(cmd.Context(), state, filepath.Join(dir, "rhythm"), s.Steps[len(s.Steps)-1].Time)
			}
			return c.result(played, func(p *page) { p.replay(s, played, save) })
		},
	}
	cmd.Flags().BoolVar(&open, "open", false, "show the last morning in the web app, until interrupted")
	cmd.Flags().StringVar(&save, "save", "", "keep the demo's Mind in this new `file`, to try other commands on")
	return cmd
}

// play runs each step as an ordinary command, with the clock at the step's time.
func (c *cli) play(ctx context.Context, s story.Story, state string) (played replay, err error) {
	now := s.Steps[0].Time
	clock := func() time.Time { return now }
	a, err := app.Open(ctx, app.Options{State: state, Actor: mind.Human, Now: clock})
	if err != nil {
		return played, err
	}
	defer a.Close()
	ctx = c.offerModels(ctx, a)
	set, on, err := a.MeaningSet(ctx)
	if err != nil {
		return played, err
	}
	if _, watching := terminal(c.stderr); on && set.Installed() {
		if played.Judged = true; watching {
			c.tell("Reading the fortnight with the local models; this takes a few seconds.")
		}
	}
	told := map[string]bool{}
	for _, step := range s.Steps {
		if now = step.Time; !played.Judged {
			step.Args = slices.Concat(step.Args, step.Rules)
		}
		quiet := &cli{stdout: io.Discard, stderr: io.Discard, now: clock}
		if err := quiet.run(ctx, append([]string{"--state", state}, step.Args...)); err != nil {
			return played, err
		}
		alerts, err := a.Alerts(ctx)
		if err != nil {
			return played, err
		}
		for _, alert := range alerts {
			if (alert.Kind == mind.AlertTripped || alert.Kind == mind.AlertChallenged) && !told[alert.Key] {
				told[alert.Key] = true
				played.Events = append(played.Events, event{Time: alert.Evidence[0].FoundAt, Alert: alert})
			}
		}
	}
	played.Brief, err = a.Brief(ctx, time.Time{})
	return played, err
}

func (p *page) replay(s story.Story, played replay, saved string) {
	p.line("%s", s.Intro)
	p.gap()
	for _, e := range played.Events {
		quote, _ := brief.Quote(e.Evidence[0], e.Time)
		p.heading(e.Time.Format("Mon _2 Jan"), e.Key+": "+e.Value)
		p.WriteString(p.Quotation(indent, quote, ""))
	}
	p.gap()
	p.line("The brief on the last morning:")
	p.gap()
	p.WriteString(played.Brief.Text(p.Style))
	p.gap()
	if !played.Judged && slices.ContainsFunc(s.Steps, func(step story.Step) bool { return len(step.Rules) > 0 }) {
		p.line("Rules stood in for the local judge here. With it, plain sentences are enough:")
		p.next("mindful-harness meaning fetch")
		p.gap()
	}
	if saved != "" {
		p.line("To answer these alerts yourself:")
		p.next(display.Command("--state", saved, "review"))
		p.gap()
	}
	p.line("To try it on your own mail, feeds, calendars and documents (nothing leaves your machine):")
	for _, command := range s.Try {
		p.next(command)
	}
}

// showDemo serves a replayed Mind on a free port, with the clock stopped at morning.
func (c *cli) showDemo(ctx context.Context, state, rhythmFolder string, morning time.Time) error {
	clock := func() time.Time { return morning }
	a, err := app.Open(ctx, app.Options{State: state, Actor: mind.Human, Now: clock})
	if err != nil {
		return err
	}
	options := daemon.Options{Listen: "127.0.0.1:0", Login: true, Log: slog.New(slog.DiscardHandler), Ready: func(s daemon.Started) error {
		if c.json {
			return c.serving(s)
		}
		_, err := fmt.Fprintf(c.stdout, "Showing an invented Mind at %s until you press Ctrl-C. Your own is not touched.\n", s.URL)
		c.logIn(s)
		return err
	}}
	options.Mount = c.surfaces(a, vibe.Options{Dir: rhythmFolder, Now: clock}, false)
	return errors.Join(daemon.Run(ctx, a, options), a.Close())
}
