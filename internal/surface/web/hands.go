package web

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

const latestRuns = 100

func (s *server) handsPage(w http.ResponseWriter, r *http.Request) {
	runs, err := mine(r.Context()).Hands(r.Context(), latestRuns)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.render(w, r, http.StatusOK, "hands.html", "Hands", map[string]any{"Runs": runs, "Cut": len(runs) == latestRuns})
}

func (s *server) trailPage(w http.ResponseWriter, r *http.Request) {
	run, err := mine(r.Context()).Hand(r.Context(), r.PathValue("id"))
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.render(w, r, http.StatusOK, "hands_trail.html", "Hand "+run.ID, run)
}

func (s *server) challenge(w http.ResponseWriter, r *http.Request) {
	if !s.parseForm(w, r) {
		return
	}
	key, _ := url.QueryUnescape(r.PostForm.Get("entry")) // a damaged one names nothing
	id, err := mine(r.Context()).QueueChallenge(r.Context(), key, "")
	if errors.Is(err, app.ErrNoModel) {
		cause, _, _ := strings.Cut(err.Error(), "; ")
		err = fault.Invalid("a challenge needs your own model, and "+cause, "one is chosen in Settings")
	}
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.redirect(w, r, "/hands/"+id, "A Hand is on it. This page fills in when it is done.")
}
