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

// A route is a page or a form's target, and the least role that it is for.
type route struct {
	pattern string
	needs   app.Role
	handler http.HandlerFunc
}

func (s *server) routes() []route {
	return []route{
		{"GET /static/{name}", app.Reader, s.static},
		{"GET /{$}", app.Reader, s.briefPage},
		{"GET /alerts", app.Reader, s.alertsPage},
		{"GET /passages", app.Reader, s.passagesPage},
		{"GET /entry", app.Reader, s.entryPage},
		{"GET /item/{id}", app.Reader, s.itemPage},
		{"GET /events", app.Reader, s.events},
		{"GET /mind", app.Reader, s.mindPage},
		{"GET /search", app.Reader, s.searchPage},
		{"GET /hands", app.Reader, s.handsPage},
		{"GET /hands/{id}", app.Reader, s.trailPage},
		{"GET /vitals", app.Reader, s.vitalsPage},
		{"POST /respond", app.Member, s.answering(s.respond)},
		{"POST /accept", app.Member, s.answering(s.accept)},
		{"POST /judge", app.Member, s.answering(s.judge)},
		{"POST /undo", app.Member, s.undo},
		{"GET /new", app.Member, s.formPage(s.newForm)},
		{"POST /new", app.Member, s.formPage(s.newForm)},
		{"GET /revise", app.Member, s.formPage(s.revisionForm)},
		{"POST /revise", app.Member, s.formPage(s.revisionForm)},
		{"GET /sources", app.Member, s.sourcesPage},
		{"POST /sources", app.Member, s.addSource},
		{"POST /sources/note", app.Member, s.addNote},
		{"POST /sources/test", app.Member, s.sourceAction(s.testSource)},
		{"POST /sources/read", app.Member, s.sourceAction(s.readSource)},
		{"POST /sources/pause", app.Member, s.sourceAction(s.pauseSource)},
		{"POST /sources/resume", app.Member, s.sourceAction(s.resumeSource)},
		{"POST /sources/remove", app.Member, s.sourceAction(s.removeSource)},
		{"GET /rhythm", app.Operator, s.rhythmPage}, // the rhythm belongs to the server's own user
		{"POST /rhythm/heart", app.Operator, s.hearStrap},
		{"POST /rhythm", app.Operator, s.switchMode},
	}
}

// Patterns lists the routes, so that a test can walk them all.
func Patterns() (all []string) {
	for _, r := range new(server).routes() {
		all = append(all, r.pattern)
	}
	return all
}

func (s *server) heldToRole(to route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch role := mine(r.Context()).Role(); {
		case role >= to.needs:
			to.handler(w, r)
		case to.needs == app.Operator:
			s.fail(w, r, fault.Refused("this page belongs to the server's operator", "go back to the brief"))
		default:
			s.fail(w, r, role.Reaches(to.needs, "this"))
		}
	}
}
