package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/system/autostart"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
	"github.com/mindful-harness/mindful-harness/internal/system/discover"
)

const (
	thingsAskedFor = 3
	// firstJudging leaves a first run well under five minutes. The newest mail is judged first.
	firstJudging = 200 * time.Second
)

var firstRunSteps = []string{"models", "model", "entries", "source", "judge", "service"}

// A firstRun is one run of `init`. A step with a flag does as that says; any other asks, if there is a person to ask.
type firstRun struct {
	*cli
	app   *app.App
	found discover.Found

	skip, assume, harvest []string
	model, mail           string
	acceptAll, service    bool
}

func (c *cli) firstRun() *cobra.Command {
	r := &firstRun{cli: c}
	cmd := &cobra.Command{
		Use: "init", Short: "Go from nothing to a first brief", Args: takes(0, 0),
		Long: "Fetch the local models, write down what you rely on, connect your mail, and see a first brief.\n" +
			"It asks before it uses anything that it finds, and is safe to repeat. Without a terminal\nit does only what the flags say.",
		Example: examples("init", "init --assume 'Our card fee stays at 1.9%' --mail ~/Maildir", "init --harvest docs/adr --accept-all --skip models,service"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
			r.app = a
			return r.run(ctx)
		}),
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&r.model, "model", "", "have your own `model` judge: claude, or ollama:NAME")
	f.StringArrayVar(&r.assume, "assume", nil, "a `sentence` that you rely on")
	f.StringArrayVar(&r.harvest, "harvest", nil, "propose entries from this `path`")
	f.BoolVar(&r.acceptAll, "accept-all", false, "take every proposal without asking")
	f.StringVar(&r.mail, "mail", "", "a mail `address`, or the path of an mbox, a Maildir or a folder")
	f.BoolVar(&r.service, "service", false, "keep running, from each login")
	f.StringSliceVar(&r.skip, "skip", nil, "leave out these `steps`: "+strings.Join(firstRunSteps, ", "))
	return cmd
}

func (r *firstRun) run(ctx context.Context) error {
	for _, step := range r.skip {
		if !slices.Contains(firstRunSteps, step) {
			return fault.Invalid(fmt.Sprintf("there is no step %q", step), "use "+strings.Join(firstRunSteps, ", "))
		}
	}
	here, _ := os.Getwd() // without one, no records are found
	project, _ := currentProject()
	r.found = discover.Look(cmp.Or(project, here))
	var failed error
	step := func(name string, do func(context.Context) error) {
		if ctx.Err() != nil || errors.Is(failed, context.Canceled) || slices.Contains(r.skip, name) {
			return
		}
		if err := do(ctx); errors.Is(err, context.Canceled) {
			failed = err
		} else if err != nil { // the other steps are still worth doing
			r.exit(err)
			failed = errReported
		}
	}
	// The entries come before the mail, so that it is read as news.
	for i, do := range []func(context.Context) error{r.fetchLocalModels, r.offerModel, r.writeEntries, r.connectMail, r.judgeMail} {
		step(firstRunSteps[i], do)
	}
	step("", r.showBrief)
	step("service", r.offerService)
	return cmp.Or(ctx.Err(), failed)
}

// say writes beside the questions, so that standard output has only results.
func (r *firstRun) say(format string, args ...any) {
	if !r.json {
		fmt.Fprintln(r.stderr)
		r.tell(fmt.Sprintf(format, args...))
	}
}

// agrees asks a question whose answer is yes unless it is plainly no.
func (r *firstRun) agrees(question string) (bool, error) {
	answer, err := r.ask(question + " [Y/n]")
	return err == nil && !strings.HasPrefix(strings.ToLower(answer), "n"), err
}

// command runs another command, for the same person and Mind.
func (r *firstRun) command(ctx context.Context, args ...string) error {
	sub := &cli{stdin: r.stdin, stdout: r.stdout, stderr: r.stderr, style: r.style, now: r.now}
	if r.json {
		sub.stdin, sub.stdout = nil, io.Discard
	}
	return sub.run(ctx, append([]string{"--state=" + r.state, "--mind=" + r.mind}, args...))
}

func (r *firstRun) fetchLocalModels(ctx context.Context) error {
	set, on, err := r.app.MeaningSet(ctx)
	if err != nil || !on || set.Installed() {
		return err
	}
	r.say("Two small models read your mail on this machine, and send nothing anywhere. They take %s, once. Without them only rules raise alerts.", megabytes(set.Size()))
	if r.interactive() {
		if yes, err := r.agrees("Download them?"); !yes {
			return err
		}
	}
	if err := r.fetchModels(ctx, set, ""); err != nil && ctx.Err() == nil {
		r.warn("warning: going on with words only: " + err.Error())
	}
	return ctx.Err()
}

func (r *firstRun) offerModel(ctx context.Context) error {
	settings, err := r.app.Settings(ctx)
	if err != nil {
		return err
	}
	if r.model == "" && r.interactive() && settings.Text(config.ModelJudge) != "on" && (r.found.Claude || r.found.Ollama) {
		r.say("%s", app.ModelOffer)
		if r.found.Claude && r.confirm("Claude Code is here. Judge with its login?") {
			r.model = llm.Claude
		} else if r.found.Ollama {
			if r.model, err = r.ask("Ollama is here. Which of its models should judge? (Enter for none)"); r.model != "" {
				r.model = "ollama:" + r.model
			}
		}
	}
	switch name, isOllama := strings.CutPrefix(r.model, "ollama:"); {
	case r.model == "" || err != nil:
		return err
	case isOllama && name != "":
		return r.app.UseModel(ctx, name)
	case r.model == llm.Claude:
		return r.app.UseModel(ctx, "")
	}
	return fault.Invalid(fmt.Sprintf("%q is not a model that init knows", r.model), "give claude or ollama:NAME, or use `config model.provider`")
}

func (r *firstRun) writeEntries(ctx context.Context) error {
	asks := r.interactive() && r.assume == nil && r.harvest == nil
	for _, folder := range r.found.Records {
		if !asks {
			break
		}
		r.say("There seem to be decision records in %s.", nearPath(folder))
		if yes, err := r.agrees("Propose entries from them?"); err != nil {
			return err
		} else if yes {
			r.harvest = append(r.harvest, folder)
		}
	}
	if r.harvest != nil {
		report, err := r.harvestAndTake(ctx, r.app, app.Harvesting{Paths: r.harvest}, r.acceptAll)
		if err == nil && !r.json {
			err = r.print(func(p *page) { p.harvested(report, !r.acceptAll && !r.interactive(), r.app.Now()) })
		}
		if err != nil {
			return err
		}
	}
	held, err := r.app.List(ctx, app.Filter{OpenOnly: true})
	if err != nil {
		return err
	}
	wanted := thingsAskedFor - len(slices.DeleteFunc(held, func(e app.Entry) bool { return !e.Kind.Claims() }))
	if asks && wanted > 0 {
		r.say("What do you rely on, that a mail could undo? A plain sentence each, such as \"Our card fee stays at 1.9%%\" or \"Dana leads the launch\". Enter moves on.")
	}
	for i := 0; i < len(r.assume) || asks && i < wanted; i++ {
		var sentence string
		if !asks {
			sentence = r.assume[i]
		} else if sentence, err = r.ask(fmt.Sprintf("%d.", i+1)); sentence == "" {
			return err
		}
		if _, err := r.app.Hold(ctx, app.Holding{Kind: mind.Assumption, Draft: mind.Draft{Value: &sentence}}); err != nil {
			return err
		}
	}
	return nil
}

func (r *firstRun) connectMail(ctx context.Context) (err error) {
	sources, err := r.app.Sources(ctx)
	if err == nil && r.mail == "" && len(sources) == 0 && r.interactive() {
		r.mail, err = r.askForMail()
	}
	if err == nil && r.mail != "" {
		err = r.addMail(ctx, sources)
	}
	if err != nil {
		return err
	}
	all, err := syncAll(ctx, r.app, nil)
	for _, read := range all {
		if read.Failure != "" {
			err = cmp.Or(err, fault.Failed(read.Source+": "+read.Failure, ""))
		}
	}
	return err
}

func (r *firstRun) askForMail() (string, error) {
	r.say("Which mail should it read? It is only ever read, and stays on this machine.")
	question := "Your mail address, or the path of an mbox or a folder (Enter skips):"
	for i, box := range r.found.Mailboxes {
		r.tell(fmt.Sprintf("%d. %s: %s", i+1, box.Program, box.Path))
		question = "A number, your mail address, or a path (Enter skips):"
	}
	answer, err := r.ask(question)
	if n, _ := strconv.Atoi(answer); n > 0 && n <= len(r.found.Mailboxes) {
		return r.found.Mailboxes[n-1].Path, err
	}
	return answer, err
}

func (r *firstRun) addMail(ctx context.Context, sources []app.Source) error {
	kind, err := source.KindFor(r.mail)
	if err != nil {
		return err
	}
	args := []string{"source", "add", string(kind), r.mail}
	switch provider, known := source.ProviderNamed(kind); {
	case kind != source.IMAP && !known:
		spec, err := source.Settle(source.Spec{Kind: kind, Location: r.mail})
		if err != nil || slices.ContainsFunc(sources, func(s app.Source) bool { return s.Location == spec.Location }) {
			return err
		}
		read, err := r.app.ReadRecent(ctx, spec)
		r.say("Read %s from %s.", display.Count(read.Added, "new item"), read.Source)
		return err
	case known && slices.ContainsFunc(sources, func(s app.Source) bool { return s.Name == provider.Name }):
		return nil
	case !r.interactive():
	case kind == source.IMAP:
		server, err := r.ask("Its IMAP server, or gmail, outlook, fastmail or icloud if one of those runs it:")
		if err != nil {
			return err
		}
		if provider, known = source.ProviderNamed(source.Kind(strings.ToLower(server))); !known {
			return r.command(ctx, "source", "add", "imap", "--user", r.mail, "--", server)
		}
		args[2] = provider.Name
		fallthrough
	default:
		if provider.AppPassword == "" {
			r.say("%s needs a client of your own: %s.", provider.Label, provider.Recipe)
			id, err := r.ask("Application ID:")
			if args = append(args, "--client-id", id); err != nil {
				return err
			}
		}
	}
	return r.command(ctx, args...)
}

func (r *firstRun) judgeMail(ctx context.Context) error {
	progress, finish := r.judgingProgress()
	defer finish()
	noticed, err := r.app.Notice(ctx, app.Noticing{Within: firstJudging, Progress: progress})
	for _, cause := range noticed.Errors {
		r.warn("warning: not all is judged: " + cause)
	}
	return err
}

func (r *firstRun) showBrief(ctx context.Context) error {
	b, err := r.app.Brief(ctx, time.Time{})
	if err != nil {
		return err
	}
	return r.result(map[string]any{"found": r.found, "brief": b}, func(p *page) { p.WriteString("\n" + b.Text(r.style)) })
}

func (r *firstRun) offerService(ctx context.Context) error {
	if !r.service && r.interactive() {
		if status, _ := autostart.Status(ctx, autostart.Options{System: runtime.GOOS}); status.Installed { // if it cannot be told, it is offered
			return nil
		}
		r.say("It can keep reading in the background, and tell you on your desktop when something moves.")
		r.service = r.confirm("Keep running, from each login?")
	}
	if !r.service {
		r.say("`mindful-harness sync` reads what is new, and `mindful-harness serve --open` keeps reading and shows it in a browser.")
		return nil
	}
	if channels, err := r.app.Channels(ctx); err == nil && len(channels) == 0 {
		if err := r.command(ctx, "notify", "add", "desktop"); err != nil {
			r.warn("warning: " + err.Error())
		}
	}
	return r.command(ctx, "service", "install")
}
