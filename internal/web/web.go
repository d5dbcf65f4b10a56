// Package web is the web app: pages rendered on the server, with little script.
package web

import (
	"net/http"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/vibe"
)

// Options say what to show.
type Options struct {
	App  *app.App
	Vibe vibe.Options
	// Changed returns a channel that closes at the next change to the Mind.
	Changed func() <-chan struct{}
}

// New returns the handler for every page. It must sit behind the gate.
func New(o Options) http.Handler { return http.NotFoundHandler() }
