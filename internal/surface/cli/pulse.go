package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

func (c *cli) pulse() *cobra.Command {
	cmd := &cobra.Command{
		Use: "pulse", Short: "Let a heart-rate strap inform your nudges",
		Long: "Heart rate and its variability are compared with your own baseline, and become\n" +
			"facts for the rhythm's rules. Alone, this command shows the present reading.",
		Example: examples("pulse", "pulse listen", "pulse replay morning_RR.txt", "pulse analyze morning_RR.txt"),
		Args:    cobra.NoArgs,
		RunE: c.withVibe(func(v *vibe.Vibe, _ []string) error {
			reading, fresh := v.Pulse()
			return c.result(pulseResult{reading}, func(p *page) {
				if fresh {
					p.pulseReading(reading)
					return
				}
				p.line("There is no fresh reading. Put on a strap, and run:")
				p.next("mindful-harness pulse listen")
			})
		}),
	}
	cmd.AddCommand(c.pulseListen(), c.pulseReplay(), c.pulseAnalyze())
	return cmd
}

type pulseResult struct {
	Reading vibe.Reading `json:"reading,omitzero"`
}

func (c *cli) pulseNotice(v *vibe.Vibe) error {
	notice, err := v.PulseNotice()
	if notice != "" {
		c.warn(notice)
	}
	return err
}

// pulseTicker prints a reading once a minute, and when the signal changes. With --json it prints none.
func (c *cli) pulseTicker() func(vibe.Reading) error {
	var shown vibe.Reading
	return func(r vibe.Reading) error {
		if c.json || r.Signal == shown.Signal && r.At.Sub(shown.At).Abs().Minutes() < 1 {
			return nil
		}
		shown = r
		return c.print(func(p *page) { p.pulseReading(r) })
	}
}

func (p *page) pulseReading(r vibe.Reading) {
	words := fmt.Sprintf("%.0f beats a minute", r.HeartRate)
	switch r.Signal {
	case rhythm.SignalNoContact:
		words = "no skin contact; moisten the strap and tighten it"
	case rhythm.SignalStarting:
		words += "; variability needs a minute of beats"
	case rhythm.SignalNoisy:
		words += "; the signal is too noisy to use"
	case rhythm.SignalRateOnly:
		words += "; the strap sends no intervals between beats, so variability is unknown"
	case rhythm.SignalGood:
		against := "the baseline is still being learned"
		if r.Baseline.RMSSD > 0 {
			against = fmt.Sprintf("%d%% of baseline", int(100*r.RMSSD/r.Baseline.RMSSD))
		}
		words += fmt.Sprintf(", RMSSD %.0f ms (%s), trend %+d%%, coherence %.2f", r.RMSSD, against, int(r.Trend), r.Coherence)
	}
	p.heading(r.At.Local().Format("15:04"), words)
}
