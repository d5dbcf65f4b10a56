package web

import "net/http"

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
