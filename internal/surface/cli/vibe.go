package cli

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

func (c *cli) vibe() *cobra.Command {
	cmd := &cobra.Command{
		Use: "vibe", Short: "Set your working mode, and hear when it is time to stop",
		Long: "The agent adapts to your working mode, and a few rules say when a pause is due.\n" +
			"All of it is kept in ~/.vibe-harness, apart from any Mind.",
		Example: examples("vibe", "vibe mode build", "vibe check", "vibe report"),
		Args:    cobra.NoArgs,
		RunE: c.withVibe(func(v *vibe.Vibe, _ []string) error {
			status, err := v.Peek()
			if err != nil {
				return err
			}
			return c.vibeResult(status, status.Warnings, func(p *page) {
				p.rhythm(status)
				p.aside("`mindful-harness vibe mode` lists the modes, and `vibe --help` the commands.")
			})
		}),
	}
	cmd.AddCommand(c.vibeMode(), c.vibeCheck(), c.vibeNudge(), c.vibeBreak(), c.vibeSnooze(),
		c.vibeHistory(), c.vibeReport(), c.vibeExport(), c.vibeConfigure(), c.vibeErase())
	return cmd
}

// withVibe opens the rhythm, and no Mind, for the length of a command.
func (c *cli) withVibe(do func(v *vibe.Vibe, args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		now, err := app.Clock()
		if err != nil {
			return err
		}
		v, err := vibe.Open(vibe.Options{Project: ".", Now: now})
		if err != nil {
			return err
		}
		return do(v, args)
	}
}

func (c *cli) vibeResult(value any, warnings []string, words func(*page)) error {
	for _, warning := range warnings {
		c.warn(warning)
	}
	return c.result(value, words)
}

func (c *cli) vibeMode() *cobra.Command {
	var intent string
	cmd := &cobra.Command{
		Use: "mode [MODE]", Short: "Switch to explore, build, think-with, ship, cool-off or off", Args: takes(0, 1),
		Example: examples("vibe mode", "vibe mode build --intent 'finish the importer'"),
		RunE: c.withVibe(func(v *vibe.Vibe, args []string) error {
			name := append(args, "")[0]
			change, err := v.SetMode(name, intent)
			if err != nil {
				return err
			}
			return c.vibeResult(change, change.Warnings, func(p *page) {
				if name == "" {
					p.modes(change.Status)
				} else {
					p.modeChange(change)
				}
			})
		}),
	}
	for _, mode := range rhythm.Modes {
		cmd.ValidArgs = append(cmd.ValidArgs, string(mode))
	}
	cmd.Flags().StringVar(&intent, "intent", "", "what you mean to do, as `text` that is shown until the mode changes")
	return cmd
}

func modeName(mode rhythm.Mode) string {
	if mode == rhythm.Off {
		return "no mode"
	}
	return string(mode)
}

func (p *page) modes(status vibe.Status) {
	p.rhythm(status)
	p.gap()
	var rows [][]string
	for _, mode := range rhythm.Modes {
		rows = append(rows, []string{string(mode), mode.Profile().Summary})
	}
	p.table(indent, rows)
}

func (p *page) modeChange(change vibe.ModeChange) {
	switch {
	case change.Mode == rhythm.Off && !change.Awaiting:
		p.line("No mode is on, so the agent is asked nothing.")
	case change.Awaiting:
		p.line("Still in %s. %s", modeName(change.Mode), change.Remark)
		p.line("To confirm, ask again:")
		p.next(display.Command("vibe mode", string(change.Pending)))
	case change.Switched:
		p.line("Now in %s, from %s. %s", change.Mode, modeName(change.From), change.Remark)
	default:
		p.line("Already in %s.", change.Mode)
	}
	if !change.Awaiting && change.Mode != rhythm.Off {
		p.detail("The agent is asked:", change.Mode.Profile().Summary)
		p.detail("Aim:", change.Intent)
	}
	p.detail("Your note from the break:", change.BreakNote)
}

func (p *page) rhythm(s vibe.Status) {
	times := when.Minutes(s.ActiveMinutes) + " active"
	if s.ModeMinutes < s.ActiveMinutes {
		times += ", " + when.Minutes(s.ModeMinutes) + " of it since the switch"
	}
	if s.AwayMinutes > 0 {
		times += "; " + when.Minutes(s.AwayMinutes) + " away"
	}
	p.heading(modeName(s.Mode), times)
	p.detail("Aim:", s.Intent)
	p.detail("Your note from the break:", s.BreakNote)
	if s.Pending != "" {
		p.detail("", fmt.Sprintf("A switch to %s is waiting; `vibe mode %[1]s` confirms it.", s.Pending))
	}
	if !s.SnoozedUntil.IsZero() {
		p.detail("Nudges are snoozed until", s.SnoozedUntil.Format("15:04")+".")
	}
}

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

func (c *cli) vibeBreak() *cobra.Command {
	var note string
	cmd := &cobra.Command{
		Use: "break", Short: "End this working session", Args: takes(0, 0),
		Example: examples("vibe break", "vibe break --note 'next: the failing date test'"),
		RunE: c.withVibe(func(v *vibe.Vibe, _ []string) error {
			taken, err := v.Break(note)
			if err != nil {
				return err
			}
			return c.vibeResult(taken, taken.Warnings, func(p *page) {
				if taken.Ended {
					p.line("Session ended after %s of work. The next starts when you are back.", when.Minutes(taken.ActiveMinutes))
				} else {
					p.line("No session is running. The next starts when you are back.")
				}
				p.detail("You will be shown:", taken.Note)
			})
		}),
	}
	cmd.Flags().StringVar(&note, "note", "", "`text` to show you on your return")
	return cmd
}

func (c *cli) vibeSnooze() *cobra.Command {
	return &cobra.Command{
		Use: "snooze [MINUTES]", Short: "Hold nudges back for a while; 0 ends a snooze", Args: takes(0, 1),
		Example: examples("vibe snooze", "vibe snooze 90", "vibe snooze 2h"),
		RunE: c.withVibe(func(v *vibe.Vibe, args []string) error {
			length, err := snoozeLength(args)
			if err != nil {
				return err
			}
			status, err := v.Snooze(length)
			if err != nil {
				return err
			}
			return c.vibeResult(status, status.Warnings, func(p *page) {
				p.rhythm(status)
				if status.SnoozedUntil.IsZero() {
					p.detail("", "Nudges are not snoozed.")
				}
			})
		}),
	}
}

func snoozeLength(args []string) (*time.Duration, error) {
	if len(args) == 0 {
		return nil, nil
	}
	text := args[0]
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "m"
	}
	length, err := time.ParseDuration(text)
	if err != nil {
		return nil, fault.Invalid(fmt.Sprintf("%q is not a length of time", args[0]), "give one such as 45 or 2h")
	}
	return &length, nil
}

func (c *cli) vibeCheck() *cobra.Command {
	return &cobra.Command{
		Use: "check", Short: "Show the mode, your active time and any nudge", Args: takes(0, 0),
		Example: examples("vibe check", "vibe check --json"),
		RunE: c.withVibe(func(v *vibe.Vibe, _ []string) error {
			check, err := v.Check()
			if err != nil {
				return err
			}
			return c.vibeResult(check, check.Warnings, func(p *page) {
				p.rhythm(check.Status)
				p.nudge(check)
			})
		}),
	}
}

func (c *cli) vibeNudge() *cobra.Command {
	var why bool
	cmd := &cobra.Command{
		Use: "nudge", Short: "Ask whether a nudge is due", Args: takes(0, 0),
		Example: examples("vibe nudge", "vibe nudge --why"),
		RunE: c.withVibe(func(v *vibe.Vibe, _ []string) error {
			check, err := v.Check()
			if err != nil {
				return err
			}
			return c.vibeResult(check.Explained(), check.Warnings, func(p *page) {
				p.nudge(check)
				p.detail("Your note from the break:", check.BreakNote)
				if why {
					p.nudgeTrace(check.Why, v.Now())
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&why, "why", false, "show which rules fired, and what defeated them")
	return cmd
}

func (p *page) nudge(check vibe.Check) {
	if check.Nudge == nil {
		p.line("No nudge is due.")
	} else {
		p.line("%s", check.Nudge.Message)
	}
}

func (p *page) nudgeTrace(why vibe.Why, now time.Time) {
	p.gap()
	for _, e := range why.Trace {
		if !e.Fired && strings.HasSuffix(e.Rule, rhythm.BackOff) {
			continue // every nudge has one, and they would bury the rest
		}
		outcome := "did not fire"
		if e.Defeated {
			outcome = "fired, and was defeated by " + e.DefeatedBy
		} else if e.Fired {
			outcome = "fired"
		}
		p.heading(e.Rule, outcome)
		p.detail("", e.Because)
	}
	if last := why.LastNudge; last.Rule != "" {
		at := last.At.In(now.Location())
		p.gap()
		p.line("The last nudge came from %s (%s, %s).", last.Rule, when.Day(at, now), at.Format("15:04"))
		p.detail("", last.Because)
	}
}
