package cli

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/daemon"
	"github.com/mindful-harness/mindful-harness/internal/gate"
	"github.com/mindful-harness/mindful-harness/internal/plain"
)

func (c *cli) serve() *cobra.Command {
	options := daemon.Options{Ready: c.serving}
	var logFormat string
	cmd := &cobra.Command{
		Use: "serve", Short: "Keep reading the sources, and send alerts as they come", Args: takes(0, 0),
		Long: "Reads each source when it is due or has changed, works through queued jobs, and sends\n" +
			"alerts and the daily brief, until it is interrupted. Logs go to standard error.\n\n" +
			"Over HTTP only /healthz is open. The rest needs $" + gate.TokenVariable + " or, if that\n" +
			"is not set, the token that is kept beside the Mind.",
		Example: examples("serve", "serve --with-llm", "serve --listen 127.0.0.1:8080 --log-format json"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if options.Log, err = daemon.NewLog(c.stderr, logFormat); err != nil {
				return err
			}
			return c.withMind(func(ctx context.Context, a *app.App, _ []string) error { return daemon.Run(ctx, a, options) })(cmd, args)
		},
	}
	cmd.Flags().StringVar(&options.Listen, "listen", gate.DefaultAddress, "the `HOST:PORT` to answer on; port 0 takes a free one")
	cmd.Flags().BoolVar(&options.WithLLM, "with-llm", false, "send what is worth it to the model, and start Hands, within the budget")
	cmd.Flags().StringVar(&logFormat, "log-format", "text", "the logs' `format`: text or json")
	return cmd
}

// serving prints one line, so that a script can read it while the daemon runs.
func (c *cli) serving(s daemon.Started) error {
	if c.json {
		return json.NewEncoder(c.stdout).Encode(s)
	}
	_, err := fmt.Fprintf(c.stdout, "Serving at %s with the token in %s\n", s.URL, plain.Line(s.TokenFrom))
	return err
}
