package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

const mostJobsShown = 20

func (c *cli) jobs() *cobra.Command {
	cmd := &cobra.Command{
		Use: "jobs", Short: "List model work that is waiting or parked, and why", Args: takes(0, 0),
		Example: examples("jobs", "jobs retry", "jobs cancel 12"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
			jobs, err := a.Jobs(ctx)
			if err != nil {
				return err
			}
			return c.result(map[string]any{"jobs": jobs}, func(p *page) { p.jobs(jobs) })
		}),
	}
	cmd.AddCommand(c.retryJobs(), c.cancelJobs())
	return cmd
}

func (p *page) jobs(jobs []app.Job) {
	if len(jobs) == 0 {
		p.line("No job is waiting.")
		return
	}
	for _, j := range jobs[:min(len(jobs), mostJobsShown)] {
		what := fmt.Sprintf("distil item %d", j.Item)
		switch {
		case j.Judges():
			what = "judge passages"
		case j.Run != "":
			what = "run the Hand " + j.Run
		}
		if j.Failures > 0 {
			what += ", failed " + display.Count(j.Failures, "time")
		}
		p.heading(fmt.Sprintf("%d  %s", j.ID, j.State), what)
		p.detail("Why:", j.Why)
		p.detail("Last try:", j.Cause)
	}
	if more := len(jobs) - mostJobsShown; more > 0 {
		p.line("And %s more; --json lists them all.", display.Number(more))
	}
	p.aside("`distill` runs the waiting ones, `jobs retry` frees the parked ones, and `jobs cancel ID` drops one.")
}

func (c *cli) retryJobs() *cobra.Command {
	return &cobra.Command{
		Use: "retry [ID...]", Short: "Let parked jobs, or the named ones, be tried afresh", Args: cobra.ArbitraryArgs,
		Example: examples("jobs retry", "jobs retry 12"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			n, err := onJobs(ctx, args, a.RetryJobs)
			if err != nil {
				return err
			}
			return c.result(map[string]any{"retried": n}, func(p *page) {
				if n == 0 {
					p.line("No job is parked.")
					return
				}
				p.line("%s will be tried afresh by the next `distill`.", display.Count(n, "job"))
			})
		}),
	}
}

func (c *cli) cancelJobs() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use: "cancel ID...", Short: "Drop jobs; their items are kept", Args: cobra.ArbitraryArgs,
		Example: examples("jobs cancel 12 14", "jobs cancel --all"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			if all == (len(args) > 0) {
				return fault.Invalid("it is not clear which jobs to cancel", "give either their numbers from `jobs`, or --all")
			}
			n, err := onJobs(ctx, args, a.CancelJobs)
			if err != nil {
				return err
			}
			return c.result(map[string]any{"cancelled": n}, func(p *page) { p.line("Cancelled %s.", display.Count(n, "job")) })
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "every job that is not running")
	return cmd
}

func onJobs(ctx context.Context, args []string, do func(context.Context, []int64) (int, error)) (int, error) {
	var ids []int64
	for _, arg := range args {
		id, err := strconv.ParseInt(arg, 10, 64)
		if err != nil {
			return 0, fault.Invalid(fmt.Sprintf("%q is not a job's number", arg), "`jobs` lists them")
		}
		ids = append(ids, id)
	}
	return do(ctx, ids)
}
