// Package daemon keeps a Mind reading: it runs the sources, the job queue and
// deliveries, and answers HTTP behind the gate.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
)

// Options say how to run.
type Options struct {
	Listen  string            // HOST:PORT, or empty for gate.DefaultAddress
	WithLLM bool              // queue new items for a model, and start Hands
	NoWork  bool              // only answer HTTP
	Worker  app.WorkerOptions // how to work PostgreSQL's queue
	// Login asks for a link that logs a browser in. If the Mind is already served,
	// Run gives Ready a link to that daemon, and returns.
	Login bool
	Log   *slog.Logger
	Gate  gate.Options
	// Mount, if set, adds handlers behind the gate.
	Mount func(*http.ServeMux)
	// Ready, if set, is called once the address is bound. Its error stops the daemon.
	Ready func(Started) error
}

// Started says how to reach a daemon.
type Started struct {
	URL       string `json:"url"`
	TokenFrom string `json:"token_from"` // a file, or an environment variable
	PID       int    `json:"pid"`
	LoginURL  string `json:"login_url,omitempty"`
	Already   bool   `json:"already_running,omitempty"`
}

type daemon struct {
	app   *app.App
	log   *slog.Logger
	tally tally

	probes singleflight.Group

	mu         sync.Mutex
	deliveries map[string]*deliveries // by Mind
}

func newDaemon(a *app.App, log *slog.Logger) *daemon {
	return &daemon{app: a, log: log, deliveries: map[string]*deliveries{}}
}

// Run serves a database's Minds until ctx ends, which is no error.
func Run(ctx context.Context, a *app.App, o Options) error {
	daemonLock, err := lockFor(a)
	if taken, ok := errors.AsType[*alreadyServed](err); ok && o.Login && o.Ready != nil {
		taken.by.Already = true
		return o.Ready(taken.by.started(true))
	}
	if err != nil {
		return err
	}
	defer daemonLock.leave()
	token, err := gate.OwnersToken(a)
	if err != nil {
		return err
	}
	endpoint, err := gate.Listen(cmp.Or(o.Listen, gate.DefaultAddress), o.Gate)
	if err != nil {
		return err
	}
	defer endpoint.Close()
	started := announcement{Started{URL: endpoint.URL(), TokenFrom: token.From, PID: os.Getpid()}, endpoint.Links}
	if err = daemonLock.announce(started); err == nil && o.Ready != nil {
		err = o.Ready(started.started(o.Login))
	}
	if err != nil {
		return err
	}
	d := newDaemon(a, o.Log)
	d.log.Info("started", "url", started.URL, "token_from", token.From, "with_llm", o.WithLLM)
	if endpoint.Exposed() {
		d.log.Warn("other machines can reach this address, and nothing is encrypted, the token included; use --tls-cert, a TLS proxy or a tunnel")
	}
	if token.Weak {
		d.log.Warn("the token is short enough to guess; use 16 or more random characters")
	}
	defer d.log.Info("stopped")

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return endpoint.Serve(ctx, token, a, d.routes(o.Mount), d.log) })
	group.Go(func() error { return d.work(ctx, o) })
	return group.Wait()
}

func (d *daemon) routes(mount func(*http.ServeMux)) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc(gate.HealthPath, d.health) // for every method, so that nothing mounted is ever open
	mux.HandleFunc("GET /metrics", d.metrics)
	if mount != nil {
		mount(mux)
	}
	return mux
}
