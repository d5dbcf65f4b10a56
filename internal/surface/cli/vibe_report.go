package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

const longestDayBar = 24

func (c *cli) vibeReport() *cobra.Command {
	return &cobra.Command{
		Use: "report", Short: "Sum up the last seven days, and what has been learned", Args: takes(0, 0),
		Example: examples("vibe report"),
		RunE: c.withVibe(func(v *vibe.Vibe, _ []string) error {
			report, err := v.Report()
			if err != nil {
				return err
			}
			return c.vibeResult(report, report.Warnings, func(p *page) {
				p.workWeek(report.Week)
				p.gap()
				p.habits(report.Learned, v.Now())
			})
		}),
	}
}

func (p *page) workWeek(week rhythm.Week) {
	if week.Sessions == 0 {
		p.line("No work was seen in the last seven days. Prompts count once the hooks are set up:")
		p.next(display.Command("setup", "claude-code"))
		return
	}
	p.heading("The last seven days", fmt.Sprintf("%s active in %s", when.Minutes(week.ActiveMinutes), display.Count(week.Sessions, "session")))
	busiest := 1
	for _, day := range week.Days {
		busiest = max(busiest, day.ActiveMinutes)
	}
	var rows [][]string
	for _, day := range week.Days {
		date, _ := time.Parse(time.DateOnly, day.Date) // WeekOf wrote it
		row := []string{date.Format("Mon _2 Jan"), "-", ""}
		if day.Sessions > 0 {
			row[1], row[2] = when.Minutes(day.ActiveMinutes), strings.Repeat("█", (day.ActiveMinutes*longestDayBar+busiest-1)/busiest)
		}
		rows = append(rows, row)
	}
	p.table(indent, rows)
	p.gap()
	p.detail("Longest session:", when.Minutes(week.LongestMinutes))
	p.detail("Modes:", timeByMode(week.TimeInMode))
	p.detail("Changes of mode:", fmt.Sprint(week.Switches))
	var nudges []string
	for _, rule := range slices.Sorted(maps.Keys(week.Nudges)) {
		nudges = append(nudges, fmt.Sprintf("%s (%d)", ruleInWords(rule), week.Nudges[rule]))
	}
	p.detail("Nudges:", strings.Join(nudges, ", "))
}

func ruleInWords(rule string) string {
	switch rule {
	case "session_duration":
		return "time to cool off"
	case "mode_duration":
		return "check-in"
	case "interaction_count":
		return "many interactions"
	case "past_usual_length":
		return "longer than usual"
	}
	return strings.ReplaceAll(rule, "_", " ")
}

func (p *page) habits(h *rhythm.Habits, now time.Time) {
	if h == nil {
		p.line("Learning from your history is off. To turn it on:")
		p.next(display.Command("vibe configure", rhythm.HistoryEnabled, "true"))
		p.aside("It finds your usual hours and session length, notices late nights, and rests nudges that you ignore.")
		return
	}
	if h.SessionsNeeded > 0 {
		p.heading("Still learning", fmt.Sprintf("your usual length and hours show after %s", display.Count(h.SessionsNeeded, "more session")))
	} else {
		p.heading("What has been learned", "from your last "+display.Count(h.Sessions, "session"))
		p.detail("", fmt.Sprintf("A session usually lasts %s; %s is long for you.", when.Minutes(h.UsualMinutes), when.Minutes(h.LongMinutes)))
	}
	if len(h.UsualHours) > 0 {
		p.detail("", "You mostly work "+hourRanges(h.UsualHours)+".")
	}
	if h.LateSessions > 0 {
		p.detail("", "You worked late at night in "+display.Count(h.LateSessions, "session")+".")
	}
	for _, s := range h.Sequences {
		p.detail("", fmt.Sprintf("Going from %s to %s came before a long session %d of %s.", s.From, s.To, s.Long, display.Count(s.Sessions, "time")))
	}
	for _, rest := range h.Resting {
		p.detail("", fmt.Sprintf("The %q nudge is resting until %s, after %s in a row went on past it.",
			ruleInWords(rest.Rule), when.Date(rest.Until, now), display.Count(rest.Ignored, "session")))
	}
}

// hourRanges joins neighbouring hours, across midnight too.
func hourRanges(hours []int) string {
	var ranges []string
	for _, start := range hours {
		if slices.Contains(hours, (start+23)%24) {
			continue
		}
		end := start
		for slices.Contains(hours, end) {
			end = (end + 1) % 24
		}
		ranges = append(ranges, fmt.Sprintf("from %02d:00 to %02d:00", start, end))
	}
	if len(ranges) == 0 {
		return "at all hours"
	}
	return strings.Join(ranges, " and ")
}
