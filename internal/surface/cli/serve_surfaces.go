package cli

import (
	"net/http"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
	"github.com/mindful-harness/mindful-harness/internal/surface/api"
	"github.com/mindful-harness/mindful-harness/internal/surface/daemon"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
	"github.com/mindful-harness/mindful-harness/internal/surface/mcpserver"
	"github.com/mindful-harness/mindful-harness/internal/surface/web"
)

// surfaces mounts what a daemon offers over HTTP.
func (c *cli) surfaces(a *app.App, rhythm vibe.Options, withLLM bool) func(*http.ServeMux) {
	feeding := func(r *http.Request) *app.App {
		if withLLM {
			return gate.Caller(r.Context()).Distilling("")
		}
		return gate.Caller(r.Context())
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
