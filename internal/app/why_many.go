package app

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A Case is an entry explained, with the entries that its explanation names by key.
type Case struct {
	Why
	Cause        string  // of a dependency alert: what the entry that moved says
	Above, Below []Entry // the nearest that rest on it, and the first that it rests on
}

// Cases explains several entries from one snapshot, with up to neighbours entries
// on either side of each. It leaves out a key that has no entry.
func (a *App) Cases(ctx context.Context, keys []string, neighbours int) ([]Case, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	return survey(ctx, a, func(tx *store.Tx, s mind.State) (cases []Case, err error) {
		for _, key := range keys {
			if _, ok := s.Entry(key); !ok {
				continue
			}
			var c Case
			if c.Why, err = a.whyInFull(tx, s, key); err != nil {
				return nil, err
			}
			if c.OpenAlert != nil && c.OpenAlert.Cause != "" {
				cause, _ := s.Entry(c.OpenAlert.Cause)
				c.Cause = cause.Value
			}
			c.Above, c.Below = viewsAt(s, c.Resting, neighbours), viewsAt(s, c.RestsOn, neighbours)
			cases = append(cases, c)
		}
		return cases, nil
	})
}

func viewsAt(s mind.State, keys []string, most int) (views []Entry) {
	for _, key := range keys[:min(most, len(keys))] {
		if e, ok := s.Entry(key); ok {
			views = append(views, viewIn(s, e))
		}
	}
	return views
}
