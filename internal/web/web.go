// Package web is the web app: pages rendered on the server, with little script.
package web

import (
	"net/http"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/vibe"
)

// Options say what to show.
type Options struct {
	App  *app.App
	Vibe vibe.Options
	// Changed returns a channel that closes at the next change to the Mind.
	Changed func() <-chan struct{}
}

type server struct {
	Options
	strap     strap
	templates sync.Map // by file name, parsed at first use
}

// New returns the handler for every page. It must sit behind the gate.
func New(o Options) http.Handler {
	s, mux := &server{Options: o}, http.NewServeMux()
	mux.HandleFunc("GET /static/{name}", s.static)
	mux.HandleFunc("GET /{$}", s.briefPage)
	mux.HandleFunc("GET /alerts", s.alertsPage)
	mux.HandleFunc("GET /passages", s.passagesPage)
	mux.HandleFunc("GET /entry", s.entryPage)
	mux.HandleFunc("GET /item/{id}", s.itemPage)
	mux.HandleFunc("GET /events", s.events)
	mux.HandleFunc("POST /respond", s.answering(s.respond))
	mux.HandleFunc("POST /accept", s.answering(s.accept))
	mux.HandleFunc("POST /judge", s.answering(s.judge))
	mux.HandleFunc("POST /undo", s.undo)
	s.moreRoutes(mux)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.fail(w, r, fault.NotFound("there is no such page", "check the address, or start from the brief"))
	})
	return mux
}
