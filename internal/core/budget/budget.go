// Package budget chooses the items that are worth a model's attention.
package budget

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
)

const (
	// Of a batch, one item in share may go to a model, or least if that is more.
	// Tripped items count toward this, but are never held back.
	share = 6
	least = 10

	perEntry    = 5   // related items, so that one popular subject cannot use it all
	stakesBonus = 0.3 // added to a related passage's score
)

// A Choice is an item to distil, and the reason.
type Choice struct {
	Item   int64
	Why    string
	Urgent bool

	merit float64
	key   string // of the entry that a related passage bears on
}

// Allowance returns how many of so many items may go to a model.
func Allowance(items int) int { return max(least, items/share) }

// Choose returns every tripped item, and then the best of the related and the
// novel ones until there are room in all. The rest cost no call.
func Choose(s mind.State, evidence []mind.Evidence, items []item.Item, room int) (chosen []Choice) {
	candidates := slices.Concat(bearing(s, evidence), novel(items))
	slices.SortStableFunc(candidates, func(a, b Choice) int { return cmp.Or(cmp.Compare(b.merit, a.merit), cmp.Compare(b.Item, a.Item)) })
	taken, related := map[int64]bool{}, map[string]int{}
	for _, c := range candidates {
		if taken[c.Item] || !c.Urgent && (len(chosen) >= room || c.key != "" && related[c.key] == perEntry) {
			continue
		}
		taken[c.Item], chosen = true, append(chosen, c)
		related[c.key]++
	}
	return chosen
}

func bearing(s mind.State, evidence []mind.Evidence) (choices []Choice) {
	stakes := map[string]mind.Stakes{}
	for _, ev := range evidence {
		e, ok := s.Entry(ev.Key)
		if !ok || ev.Item == 0 || ev.Label.Judged() {
			continue
		}
		if _, known := stakes[e.Key]; !known {
			stakes[e.Key] = s.Stakes(e)
		}
		c := Choice{Item: ev.Item, Why: fmt.Sprintf("it bears on %s, whose stakes are %s", e.Key, stakes[e.Key]), key: e.Key}
		c.merit = 1 + watch.Favour(ev.Score, ev.Differs) + stakesBonus*float64(min(len(stakes[e.Key].High), 1))
		if ev.Label == mind.Tripped {
			c.Why, c.Urgent, c.merit, c.key = fmt.Sprintf("it tripped %s, whose stakes are %s", e.Key, stakes[e.Key]), true, 10, ""
		}
		choices = append(choices, c)
	}
	return choices
}

func novel(items []item.Item) (choices []Choice) {
	for _, it := range items {
		if it.Distinction.Novel() && !it.Bulk {
			choices = append(choices, Choice{Item: it.ID, Why: "it is unlike anything recent", merit: it.Distinction.Novelty})
		}
	}
	return choices
}
