package hook

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
)

// inputTime is how long the status line waits for input, which it can do without.
const inputTime = 100 * time.Millisecond

// Statusline prints the mode, the active time and the open doubts on one line.
// It records nothing. Its error is as Run's.
func Statusline(ctx context.Context, which app.Options, stdin io.Reader, stdout io.Writer) error {
	return guard(ctx, stdout, func(ctx context.Context) (string, error) {
		var folder strings.Builder
		wait, cancel := context.WithTimeout(ctx, inputTime)
		defer cancel()
		_ = guard(wait, &folder, func(context.Context) (string, error) { // the working folder will do instead
			e, err := readEvent(stdin)
			return e.Cwd, err
		})
		return answer(ctx, which, event{Cwd: folder.String()}, (*call).statusline)
	})
}

func (c *call) statusline(ctx context.Context) string {
	var parts []string
	status, err := c.vibe.Peek()
	mode := c.modeOf(status, err)
	if err == nil {
		parts = append(parts, string(mode), duration(status.ActiveMinutes)+" active")
		if mode == rhythm.Off {
			parts = parts[1:]
		}
	}
	if mode.Profile().Alerts.Tripped && c.view(ctx).HasMind() {
		if doubted, err := c.hookView.Doubts(ctx); c.ok(err) {
			doubted = slices.DeleteFunc(doubted, func(a app.Assumption) bool { return !a.Here && !letsThrough(mode, a) })
			parts = append(parts, display.Count(len(doubted), "doubt"))
		}
	}
	if parts == nil {
		return ""
	}
	return strings.Join(parts, " · ") + "\n"
}

func duration(minutes int) string {
	if minutes < 60 {
		return fmt.Sprintf("%dm", minutes)
	}
	return fmt.Sprintf("%dh%02dm", minutes/60, minutes%60)
}
