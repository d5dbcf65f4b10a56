package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

func (c *cli) status() *cobra.Command {
	return c.inThePast(&cobra.Command{
		Use: "status", Short: "Count what the Mind holds", Args: takes(0, 0), Example: examples("status", "status --as-of 2026-11-30 --json"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
			s, err := a.Status(ctx)
			if err != nil {
				return err
			}
			if c.caller != nil {
				s.State = c.caller.Server // the server's own path is of no use elsewhere
			}
			return c.result(s, func(p *page) { p.status(s, a.MindName(), a.Now()) })
		}),
	})
}

func (p *page) status(s app.Status, name string, now time.Time) {
	if name != "default" { // a mistyped name opens an empty Mind
		s.State += " (" + name + ")"
	}
	p.heading("Mind", s.State)
	rows := [][]string{{"items", display.Number(s.Counts["items"]), ""}}
	for _, kind := range mind.Kinds {
		all, open, note := s.Counts[kind.Plural()], s.Open[kind.Plural()], ""
		if open != all {
			note = display.Number(open) + " open"
		}
		rows = append(rows, []string{kind.Plural(), display.Number(all), note})
	}
	p.table(indent, rows)
	p.line("%s, %s, %d due for review, %s not yet judged.", display.Count(s.Alerts, "open alert"),
		display.Count(s.Alarms, "certainty alarm"), s.Drifting, display.Count(s.Awaiting, "related passage"))
	for _, o := range s.Broken {
		p.heading("Broken source:", o.Source+": "+o.Cause)
	}
	if len(s.Unread) > 0 {
		p.line("%s", brief.CatchUp(s.Unread, now))
	}
	if s.Waiting+s.Parked > 0 {
		p.line("%s waiting for a model, %d parked after repeated failures; `jobs` says why.", display.Count(s.Waiting, "job"), s.Parked)
	}
}

func (c *cli) vitals() *cobra.Command {
	return c.inThePast(&cobra.Command{
		Use: "vitals", Short: "Show whether the Mind is still changing, and how well calibrated it is", Args: takes(0, 0), Example: examples("vitals"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
			v, err := a.Vitals(ctx)
			if err != nil {
				return err
			}
			return c.result(v, func(p *page) { p.vitals(v) })
		}),
	})
}

func (p *page) vitals(v mind.Vitals) {
	counts := maps.Clone(v.Signs)
	var rows [][]string
	for _, r := range v.Rates {
		delete(counts, r.Name)
		rows = append(rows, []string{r.Name, fmt.Sprintf("%.2f", r.Value), r.Reading, fmt.Sprintf("%g to %g: %s", r.Low, r.High, r.Meaning)})
	}
	p.heading("The last four weeks", "")
	p.table(indent, rows)
	rows = nil
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		rows = append(rows, []string{name, strings.TrimSuffix(fmt.Sprintf("%.2f", counts[name]), ".00")})
	}
	p.heading("Now", "")
	p.table(indent, rows)
	p.heading("Calibration", "")
	if v.Calibration.Brier == nil {
		p.detail("", "Nothing is settled yet. `settle KEY --true` or `--false` records how a belief came out.")
		return
	}
	p.detail("", fmt.Sprintf("Brier score %.3f over %d settled (0 is perfect; always saying 0.5 scores 0.25).", *v.Calibration.Brier, v.Calibration.Settled))
	for _, holder := range v.Calibration.Holders {
		if len(v.Calibration.Holders) > 1 {
			p.detail("", fmt.Sprintf("%s scored %.3f over %d.", holder.Name, holder.Brier, holder.Settled))
		}
		for _, band := range holder.Bands {
			p.detail("", fmt.Sprintf("%s said %.0f%%, and %.0f%% of %d came true.", holder.Name, 100*band.Stated, 100*band.Actual, band.Count))
		}
	}
}
