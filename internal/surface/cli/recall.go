package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

func (c *cli) recall() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use: "recall QUERY", Short: "Search entries and items; any text is a query", Args: takes(1, math.MaxInt),
		Example: examples("recall 'what did Paybridge say about fees?'", "recall 'what did Ana write in March?' --as-of 2026-11-30", "recall --limit 3 -- '-O2 flag'"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			results, err := a.Recall(ctx, strings.Join(args, " "), limit)
			if err != nil {
				return err
			}
			return c.result(map[string]any{"results": results}, func(p *page) {
				if len(results) == 0 {
					p.line("Nothing found.")
				}
				for _, r := range results {
					if r.Entry != nil {
						p.entry(*r.Entry, a.Now())
						continue
					}
					p.heading(fmt.Sprint("item ", r.ID), r.Title)
					quote, credit := brief.Quote(mind.Evidence{Item: 1, Quote: r.Quote, Author: cmp.Or(r.Author, r.Source), Time: r.Time}, a.Now())
					p.WriteString(p.Quotation(indent, quote, credit))
				}
			})
		}),
	}
	cmd.Flags().IntVar(&limit, "limit", 10, "how many results to give")
	return c.inThePast(cmd)
}
