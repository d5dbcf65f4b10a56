package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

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
		if !s.Paused && (a.Holder() == nil || s.PublicOnly) { // a holder cannot read the operator's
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
	})
	if err == nil && failed {
		return errReported
	}
	return err
}
