package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
)

const withJunkUsage = "read spam, trash and drafts too"

func (c *cli) ingest() *cobra.Command {
	var source, content, model string
	var fromStdin, withModel, withJunk bool
	cmd := &cobra.Command{
		Use: "ingest [PATH...]", Short: "Read mail, feeds, calendars and documents, and check them against what you hold",
		Long: "Read files, and folders and zips of them, gzipped or not:\n\n" +
			"  Mail       mbox, Maildir, .eml, .emlx, .msg and winmail.dat, with their attachments\n" +
			"  Documents  PDF, DOCX, ODT, RTF, HTML, Markdown, text, rst, org, AsciiDoc and TeX\n" +
			"  Sheets     xlsx, ods, CSV and TSV\n" +
			"  Slides     pptx and odp\n" +
			"  Talk       Slack and WhatsApp exports, WebVTT and SRT\n" +
			"  Other      RSS, Atom, JSON Feed, iCalendar and JSON Lines\n\n" +
			"Reading the same thing again adds nothing, and a changed document, entry or event is a new\n" +
			"version of its item. What cannot be read is named, the rest is kept, and the exit status is 1.",
		Example: examples("ingest ~/Mail/inbox.mbox ~/Maildir", "ingest ~/Documents/contracts news.rss work.ics",
			"ingest --source call --content 'Larkspur is putting out an RFP'",
			"ingest --source email --from-stdin --with-llm < message.eml"),
		Args: func(cmd *cobra.Command, paths []string) error {
			given := 0
			for _, way := range []bool{len(paths) > 0, cmd.Flags().Changed("content"), fromStdin} {
				if way {
					given++
				}
			}
			if model != "" && !withModel {
				return errors.New("--model needs --with-llm")
			}
			if withJunk && len(paths) == 0 {
				return errors.New("--with-junk needs paths")
			}
			if given != 1 {
				return fmt.Errorf("%s needs exactly one of: paths, --content or --from-stdin", cmd.Name())
			}
			return nil
		},
		RunE: c.withMind(func(ctx context.Context, a *app.App, paths []string) (err error) {
			var in app.Ingested
			if withModel {
				a = a.Distilling(model)
			}
			switch {
			case len(paths) > 0 && c.caller != nil:
				in, err = c.caller.stored()
			case len(paths) > 0:
				progress, finish := c.progress(paths)
				in, err = a.Ingest(ctx, app.Ingestion{Paths: paths, Source: source, WithJunk: withJunk, Progress: progress})
				finish()
			case fromStdin:
				in, err = a.IngestText(ctx, source, c.stdin)
			default:
				in, err = a.IngestText(ctx, source, strings.NewReader(content))
			}
			if err != nil {
				return stoppedAfter(in.Added, err)
			}
			report := ingestReport{Ingested: in}
			if report.Judged, err = c.judgeNew(ctx, a); err != nil {
				return err
			}
			if withModel {
				if err := c.distilIngested(ctx, a, &report); err != nil {
					return err
				}
			}
			return c.reportIngest(report, a.Now())
		}),
	}
	cmd.Flags().StringVar(&source, "source", "", "a `name` for where this came from, such as email")
	cmd.Flags().StringVar(&content, "content", "", "add this `text` as one item")
	cmd.Flags().BoolVar(&fromStdin, "from-stdin", false, "add standard input as one item")
	cmd.Flags().BoolVar(&withJunk, "with-junk", false, withJunkUsage)
	cmd.Flags().BoolVar(&withModel, "with-llm", false, "have a model distil the item or, of a batch, those that are worth it")
	cmd.Flags().StringVar(&model, "model", "", "the `model` for --with-llm")
	return cmd
}

// stoppedAfter adds to an error's own line what was stored before it.
func stoppedAfter(added int, err error) error {
	if added == 0 {
		return err
	}
	return fmt.Errorf("stopped after %s: %w", display.Count(added, "new item"), err)
}

// progress shows a bar on a terminal, once the run has turned out to be a long one.
func (c *cli) progress(paths []string) (update func(app.Ingested), finish func()) {
	if _, ok := terminal(c.stderr); !ok {
		return nil, func() {}
	}
	started := time.Now()
	var bar *progressbar.ProgressBar
	update = func(in app.Ingested) {
		if bar == nil && time.Since(started) > 500*time.Millisecond {
			bar = progressbar.NewOptions64(max(app.InputSize(paths), 1), progressbar.OptionSetWriter(c.stderr),
				progressbar.OptionSetWidth(30), progressbar.OptionThrottle(100*time.Millisecond))
		}
		if bar != nil {
			bar.Describe(display.Count(in.Added+in.Updated+in.Known, "item"))
			_ = bar.Set64(min(in.Bytes, bar.GetMax64())) // a bar that cannot be drawn must not stop the ingest
		}
	}
	return update, func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
}

func (c *cli) reportIngest(in ingestReport, now time.Time) error {
	for _, warning := range in.Warnings {
		c.warn("warning: " + warning)
	}
	for _, failure := range in.Errors {
		c.warn(failure)
	}
	err := c.result(in, func(p *page) { p.ingested(in, now) })
	if err == nil && in.Failed > 0 {
		return errReported
	}
	return err
}

func (p *page) ingested(in ingestReport, now time.Time) {
	counts := []string{display.Count(in.Added, "new item")}
	for _, part := range []struct {
		n    int
		what string
	}{{in.Updated, "updated"}, {in.Known, "already known"}, {in.Forgotten, "forgotten and left out"},
		{in.Junk, "left out as spam, trash or drafts"}, {in.Failed, "unreadable"}} {
		if part.n > 0 {
			counts = append(counts, display.Number(part.n)+" "+part.what)
		}
	}
	p.line("Read %s.", strings.Join(counts, ", "))
	if in.Invitations > 0 {
		p.detail("", "Invitations and cancellations changed "+display.Count(in.Invitations, "event")+".")
	}
	for _, ev := range in.Tripped[:min(len(in.Tripped), evidenceShown)] {
		p.evidence(ev.Key+" "+labelOf(ev), ev, now)
	}
	p.noticed(in.Judged, now)
	if len(in.Related) > 0 && !in.Judged.HasJudge {
		p.detail("", "Related passages for "+display.Short(strings.Join(in.Related, ", "), 200))
	}
	p.distilledInIngest(in, now)
	if in.Trips+len(in.Related)+len(in.Judged.Alerts) > 0 {
		p.next("mindful-harness brief")
	}
}

// An ingestReport is what was read, and what a model made of it.
type ingestReport struct {
	app.Ingested
	Judged       app.Noticed       `json:"judged"`
	Work         *app.Worked       `json:"work,omitempty"`
	Distillation *app.Distillation `json:"distillation,omitempty"` // of an item that came alone
}

// distilIngested works through what an ingest queued. The items are stored by
// now, so a model that fails is only a warning.
func (c *cli) distilIngested(ctx context.Context, a *app.App, report *ingestReport) error {
	var only app.JobFilter
	if report.Alone() {
		only.Item = report.LastItem
	}
	if _, seen := terminal(c.stderr); seen && report.Queued > 0 {
		c.tell(fmt.Sprintf("Stored. Sending %s to the model; if you interrupt, `distill` carries on.", display.Count(report.Queued, "item")))
	}
	worked, err := a.Work(ctx, only)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		worked.Errors = append(worked.Errors, err.Error())
	}
	for _, cause := range worked.Errors {
		c.warn("warning: stored, and left queued for `distill`: " + cause)
	}
	if report.Work = &worked; report.Alone() {
		if d, err := a.Distillation(ctx, fmt.Sprint(report.LastItem)); err == nil {
			report.Distillation = &d
		}
	}
	return nil
}

func (p *page) distilledInIngest(report ingestReport, now time.Time) {
	switch {
	case report.Distillation != nil:
		p.gap()
		p.distillation(*report.Distillation, now)
	case report.Work != nil && !report.Alone():
		p.line("%d of them were worth a model. %s done, %d waiting.", report.Queued, display.Count(report.Work.Done, "job"), report.Work.Waiting)
	}
}
