package cli

import (
	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/recording"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

func (c *cli) pulseReplay() *cobra.Command {
	var speed float64
	cmd := &cobra.Command{
		Use: "replay FILE", Short: "Send a recording to the rules, as if from a strap", Args: takes(1, 1),
		Long: "Send a recording to the rules at once, as if it had just ended, or in time with --speed.\n" +
			"It is compared with its own first minutes, and your baseline is left alone.",
		Example: examples("pulse replay morning_RR.txt", "pulse replay morning_RR.txt --speed 10"),
	}
	cmd.RunE = c.withVibe(func(v *vibe.Vibe, args []string) error {
		if inRange := speed >= 0.1 && speed <= 1000; !inRange && cmd.Flags().Changed("speed") {
			return fault.Invalid("--speed is outside 0.1 to 1000", "give 1 for real time, or leave it out to replay at once")
		}
		beats, err := recording.Read(args[0])
		if err != nil {
			return err
		}
		if err := c.pulseNotice(v); err != nil {
			return err
		}
		last, err := v.Replay(cmd.Context(), beats.Intervals, speed, c.pulseTicker())
		if err != nil {
			return err
		}
		return c.result(pulseResult{last}, func(p *page) {
			p.line("Replayed %s. The last reading:", display.Count(len(beats.Intervals), "interval"))
			p.pulseReading(last)
			if last.Signal == rhythm.SignalGood {
				p.line("To hear what the rules make of it while it is fresh:")
				p.next("mindful-harness vibe check")
			}
		})
	})
	cmd.Flags().Float64Var(&speed, "speed", 0, "replay in time, this many `times` as fast as it was recorded")
	return cmd
}
