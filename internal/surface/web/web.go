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
	repeats   repeats
	download  download
	signIn    signIn
	templates sync.Map // by templateKey, parsed at first use
}

// mine returns the Mind as the sender of the request uses it.
func mine(ctx context.Context) *app.App { return gate.Mind(ctx) }

// New returns the handler for every page. It must sit behind the gate.
func New(o Options) http.Handler {
	s, mux := &server{Options: o}, http.NewServeMux()
	for _, r := range s.routes() {
		mux.HandleFunc(r.pattern, s.guarded(r))
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.fail(w, r, fault.NotFound("there is no such page", "check the address, or start from the brief"))
	})
	return mux
}

// A route is a page or a form's target, and the right that it needs.
type route struct {
	pattern string
	needs   app.Right
	handler http.HandlerFunc
}

func (s *server) routes() []route {
	return []route{
		{"GET /static/{name}", app.ReadMind, s.static},
		{"GET /{$}", app.ReadMind, s.briefPage},
		{"GET /alerts", app.ReadMind, s.alertsPage},
		{"GET /passages", app.ReadMind, s.passagesPage},
		{"GET /entry", app.ReadMind, s.entryPage},
		{"GET /item/{id}", app.ReadMind, s.itemPage},
		{"GET /events", app.ReadMind, s.events},
		{"GET /mind", app.ReadMind, s.mindPage},
		{"GET /search", app.ReadMind, s.searchPage},
		{"GET /hands", app.ReadModelWork, s.handsPage},
		{"GET /hands/{id}", app.ReadModelWork, s.trailPage},
		{"GET /vitals", app.ReadMind, s.vitalsPage},
		{"POST /respond", app.AnswerAlerts, s.answering(s.respond)},
		{"POST /accept", app.AcceptProposals, s.answering(s.accept)},
		{"POST /judge", app.ChangeMind, s.answering(s.judge)},
		{"POST /undo", app.UndoOwn, s.undo},
		{"POST /challenge", app.AskModel, s.challenge},
		{"GET /forget", app.ForgetItems, s.forgetPage},
		{"POST /forget", app.ForgetItems, s.acting(s.forget)},
		{"GET /start", app.IngestFiles, s.startPage},
		{"POST /start/mail", app.UseServerFiles, s.acting(s.readFoundMail)},
		{"POST /assume", app.ChangeMind, s.assume},
		{"POST /files", app.IngestFiles, s.takeFiles},
		{"POST /harvest", app.UseServerFiles, s.harvestFound},
		{"POST /proposals", app.AnswerAlerts, s.takeProposals},
		{"GET /settings", app.ReadSettings, s.settingsPage},
		{"POST /settings", app.ChangeSettings, s.acting(s.saveSettings)},
		{"POST /settings/download", app.RunServer, s.acting(s.startDownload)},
		{"POST /settings/model", app.ConfigureModels, s.acting(s.useFoundModel)},
		{"POST /settings/channel", app.ManageChannels, s.acting(s.changeChannel)},
		{"GET /new", app.ChangeMind, s.formPage(s.newForm)},
		{"POST /new", app.ChangeMind, s.formPage(s.newForm)},
		{"GET /revise", app.ChangeMind, s.formPage(s.revisionForm)},
		{"POST /revise", app.ChangeMind, s.formPage(s.revisionForm)},
		{"GET /sources", app.ListSources, s.sourcesPage},
		{"POST /sources", app.ManageSources, s.addSource},
		{"POST /sources/account", app.UsePrivateSources, s.acting(s.addAccount)},
		{"GET /sources/edit", app.ManageSources, s.editSourcePage},
		{"POST /sources/edit", app.ManageSources, s.acting(s.editSource)},
		{"POST /sources/note", app.ChangeMind, s.addNote},
		{"POST /sources/test", app.ManageSources, s.sourceAction(s.testSource)},
		{"POST /sources/read", app.ManageSources, s.sourceAction(s.readSource)},
		{"POST /sources/pause", app.ManageSources, s.sourceAction(s.pauseSource)},
		{"POST /sources/resume", app.ManageSources, s.sourceAction(s.resumeSource)},
		{"POST /sources/remove", app.ManageSources, s.sourceAction(s.removeSource)},
		{"GET /rhythm", app.UseRhythm, s.rhythmPage},
		{"POST /rhythm/heart", app.UseRhythm, s.hearStrap},
		{"POST /rhythm", app.UseRhythm, s.switchMode},
	}
}

// Patterns lists the routes, so that a test can walk them all.
func Patterns() (all []string) {
	for _, r := range new(server).routes() {
		all = append(all, r.pattern)
	}
	return all
}

func (s *server) guarded(to route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := mine(r.Context()).Caller().Needs(to.needs); err != nil {
			s.fail(w, r, err)
			return
		}
		s.once(to, w, r)
	}
}
