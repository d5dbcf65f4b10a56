// Package web is the web app: pages rendered on the server, with little script.
package web

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
)

// Options say what to show.
type Options struct {
	Now  func() time.Time
	Vibe vibe.Options
	// Watch returns a channel that tells of each later change to a Mind, until the context ends.
	Watch func(context.Context, *app.App) <-chan struct{}
}

type server struct {
	Options
	strap     strap
	templates sync.Map // by templateKey, parsed at first use
}

// mine returns the Mind as the sender of the request uses it.
func mine(ctx context.Context) *app.App { return gate.Caller(ctx) }

// New returns the handler for every page. It must sit behind the gate.
func New(o Options) http.Handler {
	s, mux := &server{Options: o}, http.NewServeMux()
	for _, r := range s.routes() {
		mux.HandleFunc(r.pattern, s.heldToRole(r))
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.fail(w, r, fault.NotFound("there is no such page", "check the address, or start from the brief"))
	})
	return mux
}
