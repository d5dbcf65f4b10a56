package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/pulse"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/recording"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/strap"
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

func (c *cli) pulseListen() *cobra.Command {
	var device string
	cmd := &cobra.Command{
		Use: "listen", Short: "Read a Bluetooth heart-rate strap until you press Ctrl-C", Args: takes(0, 0),
		Long: "Read any standard Bluetooth heart-rate strap, and reconnect when it drops.\n" +
			"Without --device, the first strap in range is used.",
		Example: examples("pulse listen", "pulse listen --device 'Polar H10'"),
	}
	cmd.RunE = c.withVibe(func(v *vibe.Vibe, _ []string) error {
		radio, err := strap.Open(device)
		if err != nil {
			return err
		}
		if err := c.pulseNotice(v); err != nil {
			return err
		}
		c.warn("looking for a strap; Ctrl-C stops")
		var last vibe.Reading
		if err := strap.Listen(cmd.Context(), radio, c.pulseListener(v, &last)); err != nil {
			return err
		}
		return c.result(pulseResult{last}, func(p *page) { p.line("Stopped listening.") })
	})
	cmd.Flags().StringVar(&device, "device", "", "part of the strap's `name` or address")
	return cmd
}

func (c *cli) pulseListener(v *vibe.Vibe, last *vibe.Reading) strap.Listener {
	heart, show, said := v.Heart(), c.pulseTicker(), ""
	return strap.Listener{
		Connected: func(name string) {
			said = ""
			c.warn("connected to " + name)
		},
		Packet: func(data []byte) error {
			reading, err := heart.Packet(data)
			switch {
			case err == nil:
				*last = reading
				return show(reading)
			case fault.CodeOf(err) == fault.CodeInvalid: // one broken packet is only a missed beat
				return nil
			}
			return err
		},
		Lost: func(why error) error {
			if why != nil && why.Error() != said {
				said = why.Error()
				c.warn(said + "; trying again")
			}
			return heart.Lost()
		},
	}
}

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
