package web

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
)

func forgettingIn(form url.Values) app.Forgetting {
	return app.Forgetting{Items: form["item"], Sender: form.Get("sender"), Source: form.Get("source")}
}

// forgetPage says what would go, and asks.
func (s *server) forgetPage(w http.ResponseWriter, r *http.Request) {
	const sendersShown = 10
	f := forgettingIn(r.URL.Query())
	authors, err := mine(r.Context()).WouldForget(r.Context(), f)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	total := 0
	for _, n := range authors {
		total += n
	}
	senders := slices.SortedFunc(maps.Keys(authors), func(a, b string) int { return cmp.Or(authors[b]-authors[a], cmp.Compare(a, b)) })
	shown := senders[:min(len(senders), sendersShown)]
	s.render(w, r, http.StatusOK, "forget.html", "Forget", map[string]any{"What": f, "Total": total, "Counts": authors, "Senders": shown, "Others": len(senders) - len(shown)})
}

func (s *server) forget(ctx context.Context, form url.Values) (string, error) {
	done, err := mine(ctx).Forget(ctx, forgettingIn(form))
	said := "Forgot " + display.Count(done.Items, "item") + "."
	if done.Items == 0 {
		said = "That was already forgotten."
	}
	if done.Sender != "" {
		said += " Nothing more from " + done.Sender + " will be stored."
	}
	return said, err
}
