package vibe

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
)

func TestASettingsFileHoldsUpTo256KB(t *testing.T) {
	const text = `{"nudges.push": true}`
	for size, read := range map[int]bool{256 << 10: true, 256<<10 + 1: false} {
		d := newTestUser(t)
		d.work(0)
		must(0, os.WriteFile(d.path(configFile), []byte(text+strings.Repeat(" ", size-len(text))), 0o600))
		if c := d.configuration(); c.values.On(rhythm.Push) != read || strings.Contains(fmt.Sprint(c.problems), "256 KB") == read {
			t.Errorf("%d bytes gave %v", size, c.problems)
		}
	}
}
