package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// A meaningReport says which local models are chosen, and which are on this machine.
type meaningReport struct {
	Setting string      `json:"setting"`
	Folder  string      `json:"folder"`
	Fast    bool        `json:"fast"`
	Sets    []setReport `json:"sets"`
}

type setReport struct {
	Name       string `json:"name"`
	Embedder   string `json:"embedder"`
	Judge      string `json:"judge"`
	Bytes      int64  `json:"bytes"`
	Downloaded int64  `json:"downloaded_bytes"`
	Installed  bool   `json:"installed"`
	Damage     string `json:"damage,omitempty"`
}

func (c *cli) meaning() *cobra.Command {
	status := func(cmd *cobra.Command, _ []string) error { return c.reportMeaning(cmd.Context()) }
	cmd := &cobra.Command{
		Use: "meaning", Short: "Download or remove the local models that read for meaning", Args: takes(0, 0), RunE: status,
		Long: "Two small models read your items on this machine, with no key or account.\n" +
			"The setting `meaning` chooses them: english, multilingual or off.",
		Example: examples("meaning", "meaning fetch", "meaning remove"),
	}
	cmd.AddCommand(c.meaningFetch(), c.meaningRemove(), &cobra.Command{
		Use: "status", Short: "Say which local models are chosen and downloaded", Args: takes(0, 0), RunE: status,
		Example: examples("meaning status"),
	})
	return cmd
}

func (c *cli) meaningFetch() *cobra.Command {
	var from string
	cmd := &cobra.Command{
		Use: "fetch [SET]", Short: "Download the local models; safe to interrupt and repeat", Args: takes(0, 1), ValidArgs: setNames(),
		Long: "Download a set of local models, english or multilingual: by default the one that the Mind\n" +
			"is set to use. It carries on from where it stopped, and replaces a damaged file.",
		Example: examples("meaning fetch", "meaning fetch multilingual", "meaning fetch --from /media/stick/models"),
		RunE: func(cmd *cobra.Command, args []string) error {
			set, err := c.setToFetch(cmd.Context(), args)
			if err != nil {
				return err
			}
			if err := c.fetchModels(cmd.Context(), set, from); err != nil {
				return err
			}
			return c.reportMeaning(cmd.Context())
		},
	}
	cmd.Flags().StringVar(&from, "from", "", "a mirror's URL or a folder, as the `source` (default $HF_ENDPOINT, or Hugging Face)")
	return cmd
}

func (c *cli) meaningRemove() *cobra.Command {
	return &cobra.Command{
		Use: "remove [SET]", Short: "Delete one set of local models, or all; the Mind is kept", Args: takes(0, 1), ValidArgs: setNames(),
		Example: examples("meaning remove", "meaning remove multilingual"),
		RunE: func(cmd *cobra.Command, args []string) error {
			sets := meaning.Sets()
			if len(args) > 0 {
				set, err := namedSet(args[0])
				if err != nil {
					return err
				}
				sets = []meaning.Set{set}
			}
			var freed int64
			for _, set := range sets {
				bytes, err := set.Remove(cmd.Context())
				if err != nil {
					return err
				}
				freed += bytes
			}
			return c.result(struct {
				Freed int64 `json:"freed_bytes"`
			}{freed}, func(p *page) {
				if freed == 0 {
					p.line("There was nothing to remove.")
					return
				}
				p.line("Removed %s of local models.", megabytes(freed))
				p.aside("On a terminal they are downloaded again when needed, unless you run `mindful-harness config meaning off`.")
			})
		},
	}
}

func setNames() (names []string) {
	for _, set := range meaning.Sets() {
		names = append(names, set.Name)
	}
	return names
}

func namedSet(name string) (meaning.Set, error) {
	set, ok := meaning.Named(name)
	if !ok {
		return set, fault.Invalid(fmt.Sprintf("there is no set of models named %.40q", name), "use english or multilingual")
	}
	return set, nil
}

func (c *cli) setToFetch(ctx context.Context, args []string) (meaning.Set, error) {
	if len(args) > 0 {
		return namedSet(args[0])
	}
	set, on, err := c.chosenMeaning(ctx)
	if !on {
		set = meaning.English
	}
	return set, err
}

func (c *cli) chosenMeaning(ctx context.Context) (meaning.Set, bool, error) {
	return app.ChosenMeaning(ctx, app.Options{State: c.state, Mind: c.mind, Actor: mind.Human, Now: c.now})
}

// fetchModels shows a bar on a terminal.
func (c *cli) fetchModels(ctx context.Context, set meaning.Set, from string) error {
	if _, ok := terminal(c.stderr); !ok {
		return set.Fetch(ctx, from, nil)
	}
	bar := progressbar.NewOptions64(set.Size(), progressbar.OptionSetWriter(c.stderr), progressbar.OptionSetWidth(30),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionShowBytes(true), progressbar.OptionShowCount(),
		progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true))
	// A bar that cannot be drawn must not stop the download.
	defer func() { _ = bar.Clear() }()
	return set.Fetch(ctx, from, func(done, _ int64) { _ = bar.Set64(done) })
}

func (c *cli) reportMeaning(ctx context.Context) error {
	chosen, on, err := c.chosenMeaning(ctx)
	if err != nil {
		return err
	}
	report := meaningReport{Setting: config.MeaningOff, Fast: meaning.Fast()}
	if on {
		report.Setting = chosen.Name
	}
	if report.Folder, err = meaning.Folder(); err != nil {
		return err
	}
	for _, set := range meaning.Sets() {
		r := setReport{Name: set.Name, Embedder: set.EmbedderName(), Judge: set.JudgeName(), Bytes: set.Size(), Downloaded: set.Downloaded()}
		err := set.Verify()
		if r.Installed = err == nil; !r.Installed && fault.CodeOf(err) != fault.CodeNotFound {
			r.Damage = err.Error()
		}
		report.Sets = append(report.Sets, r)
	}
	return c.result(report, func(p *page) { p.localModels(report) })
}

func (p *page) localModels(report meaningReport) {
	p.line("The setting `meaning` is %s. Models are kept in %s.", report.Setting, report.Folder)
	for _, set := range report.Sets {
		p.gap()
		p.heading(set.Name, set.state())
		p.detail("", set.Embedder, set.Judge)
		p.detail("", set.Damage)
		if set.Name == report.Setting && !set.Installed {
			p.next("mindful-harness meaning fetch")
		}
	}
	if !report.Fast {
		p.gap()
		p.heading("Note:", meaning.Slowness().Error())
	}
}

func (s setReport) state() string {
	switch {
	case s.Installed:
		return "downloaded, " + megabytes(s.Bytes)
	case s.Damage != "":
		return "damaged"
	case s.Downloaded > 0:
		return "unfinished, " + megabytes(s.Downloaded) + " of " + megabytes(s.Bytes)
	}
	return "not downloaded, " + megabytes(s.Bytes)
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }

// offerModels downloads the Mind's local models if they are missing and a
// person is watching. Whatever happens, the command can go on: it must use the
// context that is returned, since Ctrl-C here stops only the download.
func (c *cli) offerModels(ctx context.Context, a *app.App) context.Context {
	_, typing := terminal(c.stdin)
	_, watching := terminal(c.stderr)
	if !typing || !watching || c.json || c.caller != nil || ctx.Err() != nil {
		return ctx
	}
	set, on, err := a.MeaningSet(ctx)
	if err != nil || !on || set.Installed() {
		return ctx // judging reports a bad setting
	}
	c.warn(fmt.Sprintf("downloading the local models that read for meaning, once (%s); Ctrl-C skips that for now, "+
		"and `mindful-harness config meaning off` for good", megabytes(set.Size())))

	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	err = c.fetchModels(ctx, set, "")
	signal.Stop(interrupts)
	switch {
	case err == nil:
	case ctx.Err() == nil:
		c.warn("warning: going on with words only: " + err.Error())
	case len(interrupts) > 0: // and not a request to terminate
		c.warn("warning: going on with words only; `mindful-harness meaning fetch` carries the download on")
		return untilNextSignal(ctx)
	}
	return ctx
}

// untilNextSignal revives a context that a signal ended. As in main, the next
// signal asks for a clean stop, and the one after that ends the process.
func untilNextSignal(ctx context.Context) context.Context {
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx
}
