package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/pulse"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/recording"
)

func (c *cli) pulseAnalyze() *cobra.Command {
	return &cobra.Command{
		Use: "analyze FILE", Short: "Measure heart rate and its variability in a recording", Args: takes(1, 1),
		Long: fmt.Sprintf(`Measure heart rate and its variability in a file of RR intervals, as Elite HRV,
Polar Sensor Logger, HRV Logger and Polar watches export them. The file may be
packed with gzip or zip, and may hold up to %d MiB. Nothing is stored.`, recording.MaxBytes>>20),
		Example: examples("pulse analyze morning_RR.txt", "pulse analyze export.zip --json"),
		RunE: func(_ *cobra.Command, args []string) error {
			beats, err := recording.Read(args[0])
			if err != nil {
				return err
			}
			summary := pulse.Analyze(beats.Intervals)
			return c.result(summary, func(p *page) { p.recordingSummary(args[0], summary) })
		},
	}
}

func (p *page) recordingSummary(name string, s pulse.Summary) {
	p.heading(name, fmt.Sprintf("%s, %.1f%% rejected as artefacts", display.Count(s.Intervals, "interval"), 100*s.Rejected))
	rows := [][]string{
		{"Heart rate", fmt.Sprintf("%.1f beats a minute", s.MeanHR)},
		{"RMSSD", fmt.Sprintf("%.1f ms (%.1f before artefact removal)", s.RMSSD, s.RawRMSSD)},
		{"SDNN", fmt.Sprintf("%.1f ms", s.SDNN)},
	}
	if s.Coherence > 0 {
		rows = append(rows, []string{"Coherence", fmt.Sprintf("%.2f on a scale of 0 to 1", s.Coherence)})
	}
	p.table(indent, rows)
	p.gap()
	if s.Rejected > pulse.NoisyShare {
		p.line("Over %.0f%% of the intervals were rejected, so do not rely on these figures.", 100*pulse.NoisyShare)
	}
	if float64(s.Intervals) < s.MeanHR {
		p.line("The recording is under a minute long, which is too short to judge variability.")
	}
	p.aside("This is no medical device.")
}
