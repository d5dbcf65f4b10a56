package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/plain"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/vibe"
	"github.com/mindful-harness/mindful-harness/internal/when"
)

const longestDayBar = 24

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
		p.aside("%s left out; --limit shows more.", plain.Count(h.Earlier, "earlier change"))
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
			parts = append(parts, fmt.Sprintf("%s %s", mode, workTime(int(minutes[mode]))))
		}
	}
	return strings.Join(parts, ", ")
}

func (c *cli) vibeReport() *cobra.Command {
	return &cobra.Command{
		Use: "report", Short: "Sum up the last seven days", Args: takes(0, 0),
		Example: examples("vibe report"),
		RunE: c.withVibe(func(v *vibe.Vibe, _ []string) error {
			report, err := v.Report()
			if err != nil {
				return err
			}
			return c.vibeResult(report, report.Warnings, func(p *page) { p.workWeek(report.Week) })
		}),
	}
}

func (p *page) workWeek(week rhythm.Week) {
	if week.Sessions == 0 {
		p.line("No work was seen in the last seven days. Prompts count once the hooks are set up:")
		p.next(plain.Command("setup", "claude-code"))
		return
	}
	p.heading("The last seven days", fmt.Sprintf("%s active in %s", workTime(week.ActiveMinutes), plain.Count(week.Sessions, "session")))
	busiest := 1
	for _, day := range week.Days {
		busiest = max(busiest, day.ActiveMinutes)
	}
	var rows [][]string
	for _, day := range week.Days {
		date, _ := time.Parse(time.DateOnly, day.Date) // WeekOf wrote it
		row := []string{date.Format("Mon _2 Jan"), "-", ""}
		if day.Sessions > 0 {
			row[1], row[2] = workTime(day.ActiveMinutes), strings.Repeat("█", (day.ActiveMinutes*longestDayBar+busiest-1)/busiest)
		}
		rows = append(rows, row)
	}
	p.table(indent, rows)
	p.gap()
	p.detail("Longest session:", workTime(week.LongestMinutes))
	p.detail("Modes:", timeByMode(week.TimeInMode))
	p.detail("Changes of mode:", fmt.Sprint(week.Switches))
	var nudges []string
	for _, rule := range slices.Sorted(maps.Keys(week.Nudges)) {
		nudges = append(nudges, fmt.Sprintf("%d from %s", week.Nudges[rule], rule))
	}
	p.detail("Nudges:", strings.Join(nudges, ", "))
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
				p.line("Exported a session of %s to %s", workTime(exported.ActiveMinutes), exported.Path)
			})
		}),
	}
}
