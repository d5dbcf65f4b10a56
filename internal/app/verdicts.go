package app

import (
	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/secret"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/watch"
)

// recordVerdict stores what either judge made of a pair, and opens an alert for a challenge that is news.
// It returns that alert's evidence, or nil. A pair whose entry or item has changed since it was read is left alone.
func recordVerdict(tx *store.Tx, v mind.Verdict) (*mind.Evidence, error) {
	e, err := tx.Entry(v.Key)
	if err != nil || e == nil || !e.Judgeable() {
		return nil, err
	}
	if e.Wording() != v.Wording {
		v.Label = mind.Related
	}
	v.Story, v.Reason, v.FoundAt = watch.Story(v.Quote), secret.Mask(v.Reason), tx.Now
	if stored, err := tx.SettlePair(v); !stored || v.Label != mind.Challenged {
		return nil, err
	}
	if added, err := tx.AddEvidence(v.Evidence); !added {
		return nil, err
	}
	return &v.Evidence, nil
}
