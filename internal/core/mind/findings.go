package mind

import (
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
)

// AsEvidence turns what the watch found in an item into evidence.
func AsEvidence(findings []watch.Finding, it item.Item) []Evidence {
	evidence := make([]Evidence, len(findings))
	for i, f := range findings {
		// The clone lets go of the item's whole text.
		ev := Evidence{
			Key: f.Key, Label: Related, Quote: strings.Clone(f.Quote), Story: watch.Story(f.Quote),
			Rule: f.Rule, Score: f.Score, Differs: f.Differs,
		}.In(it)
		if f.Tripped {
			ev.Label, ev.Story = Tripped, ev.tripStory(0)
		} else if ev.Arrival() {
			ev.Story = f.Rule
		}
		evidence[i] = ev
	}
	return evidence
}

// In returns the evidence with the particulars of the item that it quotes.
func (ev Evidence) In(it item.Item) Evidence {
	ev.Item, ev.ExternalID, ev.Source, ev.Title, ev.Author, ev.Time = it.ID, it.ExternalID, it.Source, it.Title, it.Author, it.Time
	ev.OfEvent, ev.Revised = it.Event != nil, it.Version > 1
	return ev
}

// Outdated returns what the watch once found in items, no longer finds, and need not remember.
// A trip waits for its answer whatever becomes of its item, unless a person removes its rule.
func Outdated(e Entry, stored, found []Evidence) []Evidence {
	current := map[[2]string]bool{}
	for _, ev := range found {
		current[[2]string{string(ev.Label), ev.Story}] = true
	}
	rules := e.ruleNames()
	return slices.DeleteFunc(slices.Clone(stored), func(ev Evidence) bool {
		if ev.Label == Tripped {
			return ev.Item == 0 || rules[ev.Rule] || e.Seen.Covers(ev) || !e.Personal()
		}
		return ev.Label.Judged() || current[[2]string{string(ev.Label), ev.Story}]
	})
}

func (c Content) ruleNames() map[string]bool {
	names := map[string]bool{}
	for _, rule := range c.Tripwires() {
		names[rule.String()] = true
	}
	return names
}
