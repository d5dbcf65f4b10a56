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
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

func (c *cli) recall() *cobra.Command {
	var in app.Searching
	var since, until string
	cmd := &cobra.Command{
		Use: "recall QUERY", Short: "Search entries and items; any text is a query", Args: takes(0, math.MaxInt),
		Example: examples("recall 'what did Paybridge say about fees?'", "recall 'what did Ana write in March?' --as-of 2026-11-30", "recall --limit 3 -- '-O2 flag'"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			in, err := in.WithDates(since, until, a.Now())
			if in.Query = strings.Join(args, " "); err != nil {
				return err
			} else if len(args) == 0 && !in.Filtered() {
				return fault.Invalid("recall needs QUERY, or a filter", "see `mindful-harness recall --help`")
			}
			found := app.Found{Results: []app.Result{}}
			if strings.TrimSpace(in.Query) != "" || in.Filtered() || in.Limit < 1 {
				if found, err = a.Search(ctx, in); err != nil {
					return err
				}
			}
			return c.result(found, func(p *page) {
				if len(found.Results) == 0 {
					p.line("Nothing found.")
				}
				for _, r := range found.Results {
					if r.Entry != nil {
						p.entry(*r.Entry, a.Now())
						continue
					}
					p.heading(fmt.Sprint("item ", r.ID), r.Title)
					quote, credit := brief.Quote(mind.Evidence{Item: 1, Quote: r.Quote, Author: cmp.Or(r.Author, r.Source), Time: r.Time}, a.Now())
					p.WriteString(p.Quotation(indent, quote, credit))
				}
				if found.Next > 0 {
					p.aside("%d to %d of %s. --offset %d gives the next.", in.Offset+1, found.Next, found.Count(), found.Next)
				}
			})
		}),
	}
	cmd.Flags().IntVar(&in.Limit, "limit", 10, "how many results to give")
	cmd.Flags().IntVar(&in.Offset, "offset", 0, "how many to skip")
	cmd.Flags().StringVar(&in.Sender, "sender", "", "only items from this `party`: an address, a domain or a name")
	cmd.Flags().StringVar(&in.Source, "source", "", "only items of the source with this `name`")
	cmd.Flags().StringVar(&since, "since", "", "only items written on or after this `date`")
	cmd.Flags().StringVar(&until, "until", "", "only items written on or before this `date`")
	return c.inThePast(cmd)
}
