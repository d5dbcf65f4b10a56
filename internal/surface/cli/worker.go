package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/surface/daemon"
)

func (c *cli) worker() *cobra.Command {
	var options daemon.Options
	cmd := &cobra.Command{
		Use: "worker", Short: "Work for every Mind in PostgreSQL: read sources, run jobs, send alerts", Args: takes(0, 0),
		Long: "Reads each source when it is due, runs queued jobs, and sends alerts and the daily brief,\n" +
			"for all the Minds in a PostgreSQL database, until it is interrupted. Run as many as you\n" +
			"like, on any machines. Logs go to standard error. On SQLite, `serve` does this work.",
		Example: examples("worker", "worker --with-llm --jobs 8 --log-format json"),
	}
	c.runsUntilStopped(cmd, &options, func(ctx context.Context, a *app.App, _ []string) error { return daemon.Work(ctx, a, options) })
	return cmd
}

// runsUntilStopped gives a command the flags that `serve` and `worker` share, and has it run do once they are checked.
func (c *cli) runsUntilStopped(cmd *cobra.Command, o *daemon.Options, do action) {
	var logFormat string
	cmd.Flags().BoolVar(&o.WithLLM, "with-llm", false, "send what is worth it to the model, and start Hands, within the budget")
	cmd.Flags().StringVar(&logFormat, "log-format", "text", "the logs' `format`: text or json")
	cmd.Flags().IntVar(&o.Worker.Jobs, "jobs", app.DefaultJobs, "on PostgreSQL, run `N` model jobs at a time")
	cmd.Flags().DurationVar(&o.Worker.RescueAfter, "rescue-after", app.DefaultRescueAfter, "on PostgreSQL, hand out a dead worker's work again after this `long`")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if o.Log, err = daemon.NewLog(c.stderr, logFormat); err != nil {
			return err
		}
		if err := o.Worker.Check(); err != nil {
			return err
		}
		return c.withMind(do)(cmd, args)
	}
}
