package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

func (c *cli) brief() *cobra.Command {
	var format, since string
	cmd := &cobra.Command{
		Use: "brief", Short: "Say on one screen what has changed and what needs you", Args: takes(0, 0),
		Example: examples("brief", "brief --since monday --format markdown"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, _ []string) (err error) {
			render, ok := map[string]func(brief.Brief) string{
				"text":     func(b brief.Brief) string { return b.Text(c.style) },
				"markdown": brief.Brief.Markdown,
				"html":     brief.Brief.HTML,
				"json":     nil,
			}[strings.ToLower(format)]
			if !ok {
				return fault.Invalid(fmt.Sprintf("there is no format %q", format), "use text, markdown, html or json")
			}
			var from time.Time
			if since != "" {
				if from, err = when.Start(since, a.Now(), when.Past); err != nil {
					return err
				}
			}
			b, err := a.Brief(ctx, from)
			if err != nil {
				return err
			}
			if c.json || render == nil {
				return writeJSON(c.stdout, b)
			}
			_, err = io.WriteString(c.stdout, render(b))
			return err
		}),
	}
	cmd.Flags().StringVar(&format, "format", "text", "text, markdown, html or json")
	cmd.Flags().StringVar(&since, "since", "", "cover the time since this `date` (default: since the first brief of the last day on which you read one)")
	return c.inThePast(cmd)
}
