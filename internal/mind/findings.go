package mind

import (
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/item"
	"github.com/mindful-harness/mindful-harness/internal/watch"
)

// AsEvidence turns what the watch found in an item into evidence.
func AsEvidence(findings []watch.Finding, it item.Item) []Evidence {
	evidence := make([]Evidence, len(findings))
	for i, f := range findings {
		// The clone lets go of the item's whole text.
		ev := Evidence{
			Key: f.Key, Label: Related, Quote: strings.Clone(f.Quote), Story: watch.Story(f.Quote),
			Rule: f.Rule, Score: f.Score, Differs: f.Differs, Item: it.ID,
		}
		if f.Tripped {
			ev.Label = Tripped
		} else if ev.Arrival() {
			ev.Story = f.Rule
		}
		evidence[i] = ev
	}
	return evidence
}

// Outdated returns what the watch once found in items, no longer finds, and need not remember.
func Outdated(e Entry, stored, found []Evidence) []Evidence {
	current := map[[2]string]bool{}
	for _, ev := range found {
		current[[2]string{string(ev.Label), ev.Story}] = true
	}
	return slices.DeleteFunc(slices.Clone(stored), func(ev Evidence) bool {
		answeredTrip := ev.Label == Tripped && e.Seen.Covers(ev)
		return ev.Item == 0 || ev.Label.Judged() || answeredTrip || current[[2]string{string(ev.Label), ev.Story}]
	})
}
