package web

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
)

type briefView struct {
	brief.Brief
	Alerts, Due, ToAnswer []card
	ToJudge, Confirmed    []passage
	HasEntries, HasInput  bool
}

func (v briefView) FirstRun() bool { return !v.HasEntries && len(v.Broken) == 0 }

func (v briefView) NotRead() string { return brief.NotRead(v.Unread, v.Date) }

func (v briefView) Headline() string {
	switch n := len(v.Broken) + len(v.Alerts) + len(v.Waiting); {
	case n == 1:
		return "1 thing needs you"
	case n > 1:
		return display.Count(n, "thing") + " need you"
	case v.FirstRun():
		return "What would change your mind?"
	case v.Neglected() > 0 || v.NotRead() != "":
		return "Nothing tripped in what was read"
	case len(v.Passages) > 0:
		return "Nothing tripped"
	case v.Any():
		return "Nothing needs you so far"
	}
	return "Nothing needs you"
}

func (s *server) briefPage(w http.ResponseWriter, r *http.Request) {
	v, err := s.readBrief(r.Context())
	if err != nil {
		s.fail(w, r, err)
		return
	}
	if v.FirstRun() && mine(r.Context()).Caller().Can(app.IngestFiles) {
		s.startPage(w, r)
		return
	}
	s.render(w, r, http.StatusOK, "brief.html", "Brief", v)
}

func (s *server) readBrief(ctx context.Context) (v briefView, err error) {
	if v.Brief, err = mine(ctx).Brief(ctx, time.Time{}); err != nil {
		return v, err
	}
	if v.Alerts, err = s.alertCards(ctx, keysOf(v.Needs), "/"); err != nil {
		return v, err
	}
	if v.Aged != nil {
		if v.Due, err = s.alertCards(ctx, []string{v.Aged.Key}, "/"); err != nil {
			return v, err
		}
	}
	if v.ToAnswer, err = s.cards(ctx, keysOf(v.Questions), "/"); err != nil {
		return v, err
	}
	quoted, err := s.cards(ctx, keysOf(v.Passages), "/")
	if err != nil {
		return v, err
	}
	for _, p := range v.Passages {
		if len(v.Due) > 0 && v.Due[0].Against != nil && v.Due[0].Against.ID() == p.Evidence.ID() {
			continue // its card shows it
		}
		if at := slices.IndexFunc(quoted, func(c card) bool { return c.Key == p.Key }); at >= 0 {
			v.ToJudge = append(v.ToJudge, quoted[at].With(*p.Evidence))
		}
	}
	for _, p := range v.HeldUp {
		var c card
		c.Key, c.Value, c.Overconfident, c.Assumed = p.Key, p.Value, p.Overconfident, p.Assumed
		v.Confirmed = append(v.Confirmed, c.With(*p.Evidence))
	}
	return v, s.readBeginnings(ctx, &v)
}

// readBeginnings finds out which of the first two steps are still to take.
func (s *server) readBeginnings(ctx context.Context, v *briefView) error {
	if v.HasEntries, v.HasInput = v.Watching > 0, v.Read > 0; v.HasEntries && v.HasInput {
		return nil
	}
	status, err := mine(ctx).Status(ctx)
	if err != nil {
		return err
	}
	for kind, n := range status.Counts {
		v.HasEntries = v.HasEntries || (n > 0 && kind != "items")
	}
	if v.HasInput = status.Counts["items"] > 0; !mine(ctx).Caller().Can(app.ListSources) {
		return nil
	}
	sources, err := mine(ctx).Sources(ctx)
	v.HasInput = v.HasInput || len(sources) > 0
	return err
}

func keysOf(points []brief.Point) (keys []string) {
	for _, p := range points {
		keys = append(keys, p.Key)
	}
	return keys
}
