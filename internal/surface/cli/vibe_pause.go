package cli

import (
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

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
