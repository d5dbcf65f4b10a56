package hook

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

func TestOnlyTheEndsOfAPromptAreRead(t *testing.T) {
	const words = "static binary"
	spaces := func(n int) string { return strings.Repeat(" ", n) }
	for _, c := range []struct {
		before, after int
		heard         bool
	}{{2000 - len(words), 5000, true}, {2001 - len(words), 5000, false}, {5000, 2000 - len(words), true}, {5000, 2001 - len(words), false}} {
		w := newWorld(t)
		w.believe(mind.Human, "ship", "One static binary will do", w.watching("go.mod"))
		w.write("go.mod", "changed")
		if got := w.prompt("a" + spaces(c.before-1) + words + spaces(c.after-1) + "a"); strings.Contains(got, `"ship"`) != c.heard {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestASessionKeepsItsLatest1000Marks(t *testing.T) {
	for doubts, kept := range map[int]bool{1000: true, 1001: false} {
		var s session
		for i := range doubts {
			s.note(told, []app.Assumption{{Doubt: app.Suspicion{IDs: []string{fmt.Sprint(i)}}}})
		}
		if s.heard("0", told) != kept || len(s.Marks) != 1000 {
			t.Errorf("of %d, %d are kept", doubts, len(s.Marks))
		}
	}
}

func TestAHookHasOneSecond(t *testing.T) {
	t.Setenv(childVariable, "")
	for takes, inTime := range map[time.Duration]bool{999 * time.Millisecond: true, 1001 * time.Millisecond: false} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			err := guard(t.Context(), &out, func(context.Context) (string, error) {
				time.Sleep(takes)
				return "done", nil
			})
			if (err == nil) != inTime || strings.Contains(out.String(), "done") != inTime {
				t.Errorf("%v: %q, %v", takes, &out, err)
			}
			time.Sleep(time.Second) // for what was left behind to end
		})
	}
}
