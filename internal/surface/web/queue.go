package web

import (
	"net/http"
	"strconv"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/brief"
)

const (
	alertsOnAPage   = 10
	passagesOnAPage = 10
)

func (s *server) alertsPage(w http.ResponseWriter, r *http.Request) {
	alerts, err := mine(r.Context()).Alerts(r.Context())
	if err != nil {
		s.fail(w, r, err)
		return
	}
	pages := max(1, (len(alerts)+alertsOnAPage-1)/alertsOnAPage)
	number, _ := strconv.Atoi(r.URL.Query().Get("page")) // anything else is the first
	number = min(max(number, 1), pages)
	var keys []string
	for _, a := range alerts[(number-1)*alertsOnAPage : min(number*alertsOnAPage, len(alerts))] {
		keys = append(keys, a.Key)
	}
	cards, err := s.alertCards(r.Context(), keys, r.URL.RequestURI())
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.render(w, r, http.StatusOK, "alerts.html", "Alerts", map[string]any{
		"Cards": cards, "Total": len(alerts), "Tally": brief.TallyOf(alerts), "Page": number, "Pages": pages, "Previous": number - 1, "Next": number + 1,
	})
}

// passagesPage needs no paging: judging one passage brings up the next.
func (s *server) passagesPage(w http.ResponseWriter, r *http.Request) {
	pending, err := mine(r.Context()).Pending(r.Context(), passagesOnAPage)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	var shown []passage
	for _, p := range pending.Passages {
		shown = append(shown, card{Case: app.Case{Why: app.Why{Entry: p.Entry}}, Back: "/passages"}.With(p.Evidence))
	}
	s.render(w, r, http.StatusOK, "passages.html", "Passages to judge", map[string]any{
		"Shown": shown, "Total": len(shown) + pending.More, "More": pending.More,
	})
}
