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

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
	"github.com/mindful-harness/mindful-harness/internal/surface/api"
	"github.com/mindful-harness/mindful-harness/internal/surface/daemon"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
	"github.com/mindful-harness/mindful-harness/internal/surface/mcpserver"
	"github.com/mindful-harness/mindful-harness/internal/surface/web"
)

func (c *cli) serve() *cobra.Command {
	options := daemon.Options{Ready: c.serving}
	cmd := &cobra.Command{
		Use: "serve", Short: "Keep reading the sources, send alerts, and serve the web app", Args: takes(0, 0),
		Long: "Reads each source when it is due or has changed, works through queued jobs, and sends\n" +
			"alerts and the daily brief, until it is interrupted. Logs go to standard error.\n\n" +
			"It serves the web app, the JSON API at /api/v1 and MCP at /mcp. Only /healthz is open.\n" +
			"The rest needs $" + gate.TokenVariable + " or, if that is not set, the token that is\n" +
			"kept beside the Mind. --open logs a browser in, also to a daemon that already runs.\n" +
			"A token from `token create` opens its own Mind, in its role. On PostgreSQL no token\n" +
			"is kept beside the Mind, so without the variable only those get in.\n\n" +
			"It works for every Mind in the database. On PostgreSQL any number can run, each as a worker too.",
		Example: examples("serve --open", "serve --with-llm", "serve --listen 127.0.0.1:8080 --log-format json"),
	}
	c.runsUntilStopped(cmd, &options, func(ctx context.Context, a *app.App, _ []string) error {
		if os.Getenv("GOGC") == "" && !a.Postgres() {
			debug.SetGCPercent(50) // it runs all day, mostly idle, so memory counts for more than speed
		}
		ctx = c.offerModels(ctx, a)
		options.Mount = c.surfaces(a, vibe.Options{Now: a.Now}, options.WithLLM)
		return daemon.Run(ctx, a, options)
	})
	cmd.Flags().BoolVar(&options.Login, "open", false, "open the web app in a browser, logged in")
	cmd.Flags().StringVar(&options.Listen, "listen", gate.DefaultAddress, "the `HOST:PORT` to answer on; port 0 takes a free one")
	gateFlags(cmd, &options.Gate)
	cmd.Flags().BoolVar(&options.NoWork, "no-work", false, "only answer HTTP, and leave sources, jobs and alerts to workers")
	return cmd
}

// serving prints one line of JSON, so that a script can read it while the daemon runs.
func (c *cli) serving(s daemon.Started) (err error) {
	switch {
	case c.json:
		err = json.NewEncoder(c.stdout).Encode(s)
	case s.TokenFrom == "":
		_, err = fmt.Fprintf(c.stdout, "Serving at %s to those who have a token. Make one with `mindful-harness token create NAME --role admin`.\n", s.URL)
	default:
		_, err = fmt.Fprintf(c.stdout, "Serving at %s with the token in %s\n", s.URL, display.Line(s.TokenFrom))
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

// surfaces mounts what a daemon offers over HTTP.
func (c *cli) surfaces(a *app.App, rhythm vibe.Options, withLLM bool) func(*http.ServeMux) {
	feeding := func(r *http.Request) *app.App {
		if withLLM {
			return gate.Mind(r.Context()).Distilling("")
		}
		return gate.Mind(r.Context())
	}
	return func(mux *http.ServeMux) {
		mux.Handle("/", web.New(web.Options{Now: a.Now, Vibe: rhythm, Watch: new(daemon.Watchers).Watch}))
		mux.Handle("/api/", api.New(api.Options{Caller: feeding, Commands: runForCaller, Version: version()}))
		mux.Handle("/mcp", mcpserver.Handler(mcpserver.Options{Vibe: rhythm, Version: version(), Log: c.stderr}))
	}
}

func gateFlags(cmd *cobra.Command, o *gate.Options) {
	cmd.Flags().StringArrayVar(&o.Hosts, "host", nil, "a public `NAME` that the server goes by, as behind a proxy; repeat it for more")
	cmd.Flags().StringVar(&o.CertFile, "tls-cert", "", "speak HTTPS, with the certificate chain in this PEM `FILE`")
	cmd.Flags().StringVar(&o.KeyFile, "tls-key", "", "the PEM `FILE` with the certificate's key")
	cmd.Flags().IntVar(&o.Rate, "rate", gate.DefaultRate, "let each token from \"token create\" send `N` requests a minute; 0 for no limit")
}
