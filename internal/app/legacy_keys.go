package app

import (
	"github.com/mindful-harness/mindful-harness/internal/core/legacy"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// giveFreeKeys gives each imported entry a key that no other entry has.
func giveFreeKeys(entries, stored []mind.Entry) {
	taken, wanted := map[string]bool{}, map[string]bool{}
	for _, e := range entries {
		wanted[e.Key] = true // so that no suffix takes a later entry's own key
	}
	for _, e := range stored {
		taken[e.Key] = true
	}
	tried := map[[3]string]int{} // entries that are alike go on from the last one's attempt
	for i, e := range entries {
		key := legacy.Key(e, 0)
		alike := [3]string{e.Key, key, legacy.Key(e, 1)}
		for taken[key] || (wanted[key] && key != e.Key) {
			tried[alike]++
			key = legacy.Key(e, tried[alike])
		}
		entries[i].Key, taken[key] = key, true
	}
}
