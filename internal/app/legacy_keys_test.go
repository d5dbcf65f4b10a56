package app

import (
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/legacy"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

func TestIdenticalEntriesGetKeysInTurn(t *testing.T) {
	same := mind.Entry{Kind: mind.Question}
	same.Value = "Who signs?"
	entries := make([]mind.Entry, 2000)
	for i := range entries {
		entries[i] = same
	}
	giveFreeKeys(entries, []mind.Entry{{Key: legacy.Key(same, 0)}})
	for i, e := range entries[:20] {
		if want := legacy.Key(same, i+1); e.Key != want {
			t.Errorf("entry %d has key %q, want %q", i, e.Key, want)
		}
	}
	keys := map[string]bool{}
	for _, e := range entries {
		keys[e.Key] = true
	}
	if len(keys) != len(entries) {
		t.Errorf("%d keys for %d entries", len(keys), len(entries))
	}
}
