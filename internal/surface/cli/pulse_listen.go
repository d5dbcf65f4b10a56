package cli

import (
	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/strap"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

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
