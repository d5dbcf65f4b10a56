package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

func (c *cli) doctor() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check that the Mind is sound, and say how to mend what is not", Args: takes(0, 0),
		Long:    "Check the Mind's files, database, search index and entries or, for a server, the connection\nand the token. The exit status is 1 if a check fails.",
		Example: examples("doctor", "--state backup.db doctor"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if c.caller != nil {
				return c.caller.introduce(cmd.Context())
			}
			exam, err := app.Doctor(cmd.Context(), app.Options{State: c.state, Mind: c.mind, Actor: mind.Human, Now: c.now})
			if err != nil {
				return err
			}
			return c.reportExam(exam)
		},
	}
}

func (c *cli) reportExam(exam app.Examination) error {
	err := c.result(exam, func(p *page) {
		for _, d := range exam.Checks {
			if d.Remedy != "" {
				d.Detail += "; " + d.Remedy
			}
			fmt.Fprintf(p, "%-7s  %-14s  %s\n", d.Verdict, d.Check, display.Line(d.Detail))
		}
	})
	if err == nil && !exam.OK {
		return errReported
	}
	return err
}
