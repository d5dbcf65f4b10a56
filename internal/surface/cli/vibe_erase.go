package cli

import (
	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

func (c *cli) vibeErase() *cobra.Command {
	var yes, all bool
	cmd := &cobra.Command{
		Use: "erase", Short: "Erase all heart and conversation data", Args: takes(0, 0),
		Long: "Erases all heart and conversation data, and what their rules left in traces,\n" +
			"nudges and exported sessions. Your mode and settings stay.",
		Example: examples("vibe erase", "vibe erase --all --yes"),
		RunE: c.withVibe(func(v *vibe.Vibe, _ []string) error {
			what, kept := "all heart and conversation data", "Your history of sessions and your settings are kept."
			if all {
				what, kept = what+", your history of sessions and their exports", "Your settings are kept."
			}
			if !yes && !c.interactive() {
				return fault.Invalid("this erases "+what+" for good", "add --yes to confirm it")
			}
			if !yes && !c.confirm("Erase "+what+" for good?") {
				return fault.Failed("nothing was erased", "")
			}
			erased, err := v.Erase(all)
			if err != nil {
				return err
			}
			return c.result(erased, func(p *page) { p.line("Erased %s. %s", what, kept) })
		}),
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask first")
	cmd.Flags().BoolVar(&all, "all", false, "erase the history of sessions and modes too, with every export")
	return cmd
}
