package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

func (c *cli) vibeHistory() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use: "history", Short: "List the latest changes of mode", Args: takes(0, 0),
		Example: examples("vibe history", "vibe history --limit 100"),
		RunE: c.withVibe(func(v *vibe.Vibe, _ []string) error {
			history, err := v.History(limit)
			if err != nil {
				return err
			}
			return c.vibeResult(history, history.Warnings, func(p *page) { p.modeHistory(history, v.Now()) })
		}),
	}
	cmd.Flags().IntVar(&limit, "limit", 20, "show this `many` changes")
	return cmd
}

func (p *page) modeHistory(h vibe.History, now time.Time) {
	if len(h.Transitions) == 0 {
		p.line("No change of mode yet. You are in %s.", h.Mode)
	}
	if h.Earlier > 0 {
		p.aside("%s left out; --limit shows more.", display.Count(h.Earlier, "earlier change"))
	}
	var rows [][]string
	for _, line := range h.Transitions {
		stamp, friction := line.Timestamp, ""
		if at, err := time.Parse(time.RFC3339, stamp); err == nil {
			at = at.In(now.Location())
			stamp = when.Date(at, now) + at.Format(" 15:04")
		}
		if line.Friction != string(rhythm.None) && line.Friction != "" {
			friction = line.Friction + " friction"
		}
		rows = append(rows, []string{stamp, line.From + " → " + line.To, friction})
	}
	p.table("", rows)
	if spent := timeByMode(h.TimeInMode); spent != "" {
		p.gap()
		p.line("This session: %s.", spent)
	}
}

func timeByMode[N int | float64](minutes map[rhythm.Mode]N) string {
	var parts []string
	for _, mode := range rhythm.Modes {
		if minutes[mode] >= 1 {
			parts = append(parts, fmt.Sprintf("%s %s", mode, when.Minutes(int(minutes[mode]))))
		}
	}
	return strings.Join(parts, ", ")
}

func (c *cli) vibeExport() *cobra.Command {
	return &cobra.Command{
		Use: "export", Short: "Write the latest working session to a JSON file", Args: takes(0, 0),
		Example: examples("vibe export"),
		RunE: c.withVibe(func(v *vibe.Vibe, _ []string) error {
			exported, err := v.Export()
			if err != nil {
				return err
			}
			return c.vibeResult(exported, exported.Warnings, func(p *page) {
				p.line("Exported a session of %s to %s", when.Minutes(exported.ActiveMinutes), exported.Path)
			})
		}),
	}
}
