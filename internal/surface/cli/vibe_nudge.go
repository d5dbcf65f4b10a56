package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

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
