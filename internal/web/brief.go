package web

import (
	"context"
	"net/http"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/brief"
	"github.com/mindful-harness/mindful-harness/internal/plain"
)

type briefView struct {
	brief.Brief
	Alerts, Due, ToAnswer []card
	ToJudge, Confirmed    []passage
	HasEntries, HasInput  bool
}

func (v briefView) FirstRun() bool { return !v.HasEntries && len(v.Broken) == 0 }

func (v briefView) Headline() string {
	switch n := len(v.Broken) + len(v.Alerts) + len(v.Waiting); {
	case n == 1:
		return "1 thing needs you"
	case n > 1:
		return plain.Count(n, "thing") + " need you"
	case v.FirstRun():
		return "What would change your mind?"
	case len(v.ToJudge) > 0:
		return "Nothing tripped"
	}
	return "Nothing needs you"
}

func (s *server) briefPage(w http.ResponseWriter, r *http.Request) {
	v, err := s.readBrief(r.Context())
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.render(w, r, http.StatusOK, "brief.html", "Brief", v)
}

func (s *server) readBrief(ctx context.Context) (v briefView, err error) {
	if v.Brief, err = s.App.Brief(ctx, time.Time{}); err != nil {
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
	for _, key := range keysOf(v.Questions) {
		c, err := s.card(ctx, key, "/")
		if err != nil {
			return v, err
		}
		v.ToAnswer = append(v.ToAnswer, c)
	}
	for _, p := range v.Passages {
		c, err := s.card(ctx, p.Key, "/")
		if err != nil {
			return v, err
		}
		v.ToJudge = append(v.ToJudge, c.With(*p.Evidence))
	}
	for _, p := range v.HeldUp {
		var c card
		c.Key, c.Value, c.Held = p.Key, p.Value, p.Held
		v.Confirmed = append(v.Confirmed, c.With(*p.Evidence))
	}
	return v, s.readBeginnings(ctx, &v)
}

// readBeginnings finds out which of the first two steps are still to take.
func (s *server) readBeginnings(ctx context.Context, v *briefView) error {
	if v.HasEntries, v.HasInput = v.Watching > 0, v.Read > 0; v.HasEntries && v.HasInput {
		return nil
	}
	status, err := s.App.Status(ctx)
	if err != nil {
		return err
	}
	for kind, n := range status.Counts {
		v.HasEntries = v.HasEntries || (n > 0 && kind != "items")
	}
	sources, err := s.App.Sources(ctx)
	v.HasInput = len(sources) > 0 || status.Counts["items"] > 0
	return err
}

func keysOf(points []brief.Point) (keys []string) {
	for _, p := range points {
		keys = append(keys, p.Key)
	}
	return keys
}

// alertCards leaves out an alert that has been answered since the keys were read.
func (s *server) alertCards(ctx context.Context, keys []string, back string) (cards []card, err error) {
	for _, key := range keys {
		c, err := s.alertCard(ctx, key, back)
		if err != nil && !isMissing(err) {
			return nil, err
		}
		if c.OpenAlert != nil {
			cards = append(cards, c)
		}
	}
	return cards, nil
}
