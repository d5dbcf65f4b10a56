package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"runtime/debug"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/api"
	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/daemon"
	"github.com/mindful-harness/mindful-harness/internal/gate"
	"github.com/mindful-harness/mindful-harness/internal/mcpserver"
	"github.com/mindful-harness/mindful-harness/internal/plain"
	"github.com/mindful-harness/mindful-harness/internal/vibe"
	"github.com/mindful-harness/mindful-harness/internal/web"
)

func (c *cli) serve() *cobra.Command {
	options := daemon.Options{Ready: c.serving}
	var logFormat string
	cmd := &cobra.Command{
		Use: "serve", Short: "Keep reading the sources, send alerts, and serve the web app", Args: takes(0, 0),
		Long: "Reads each source when it is due or has changed, works through queued jobs, and sends\n" +
			"alerts and the daily brief, until it is interrupted. Logs go to standard error.\n\n" +
			"It serves the web app, the JSON API at /api/v1 and MCP at /mcp. Only /healthz is open.\n" +
			"The rest needs $" + gate.TokenVariable + " or, if that is not set, the token that is\n" +
			"kept beside the Mind. --open logs a browser in, also to a daemon that already runs.",
		Example: examples("serve --open", "serve --with-llm", "serve --listen 127.0.0.1:8080 --log-format json"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(50) // it runs all day, mostly idle, so memory counts for more than speed
			}
			if options.Log, err = daemon.NewLog(c.stderr, logFormat); err != nil {
				return err
			}
			return c.withMind(func(ctx context.Context, a *app.App, _ []string) error {
				options.Mount = c.surfaces(a, vibe.Options{Now: a.Now}, options.WithLLM)
				return daemon.Run(ctx, a, options)
			})(cmd, args)
		},
	}
	cmd.Flags().BoolVar(&options.Login, "open", false, "open the web app in a browser, logged in")
	cmd.Flags().StringVar(&options.Listen, "listen", gate.DefaultAddress, "the `HOST:PORT` to answer on; port 0 takes a free one")
	cmd.Flags().BoolVar(&options.WithLLM, "with-llm", false, "send what is worth it to the model, and start Hands, within the budget")
	cmd.Flags().StringVar(&logFormat, "log-format", "text", "the logs' `format`: text or json")
	return cmd
}

// surfaces mounts what a daemon offers over HTTP.
func (c *cli) surfaces(a *app.App, rhythm vibe.Options, withLLM bool) func(*http.ServeMux, *daemon.Changes) {
	fed := a
	if withLLM {
		fed = a.Distilling("")
	}
	owner := func(*http.Request) (*app.App, api.Role) { return fed, api.Admin } // the gate admits one token
	return func(mux *http.ServeMux, changes *daemon.Changes) {
		mux.Handle("/", web.New(web.Options{App: a, Vibe: rhythm, Changed: changes.Next}))
		mux.Handle("/api/", api.New(api.Options{Caller: owner, Version: version()}))
		mux.Handle("/mcp", mcpserver.Handler(a, mcpserver.Options{Vibe: rhythm, Version: version(), Log: c.stderr}))
	}
}

// serving prints one line of JSON, so that a script can read it while the daemon runs.
func (c *cli) serving(s daemon.Started) (err error) {
	if c.json {
		err = json.NewEncoder(c.stdout).Encode(s)
	} else {
		_, err = fmt.Fprintf(c.stdout, "Serving at %s with the token in %s\n", s.URL, plain.Line(s.TokenFrom))
	}
	if err == nil && s.LoginURL != "" {
		c.logIn(s)
	}
	return err
}

func (c *cli) logIn(s daemon.Started) {
	if !c.json {
		fmt.Fprintf(c.stdout, "If no browser opens, this link logs one in, once, within five minutes:\n%s\n", s.LoginURL)
	}
	browser.Stdout, browser.Stderr = nil, nil
	open := func() { _ = browser.OpenURL(s.LoginURL) } // the link is printed for when this fails
	if s.Already {
		open()
	} else {
		go open() // some openers return only when the browser closes
	}
}
