package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

func (c *cli) items() *cobra.Command {
	var wanted app.Page
	cmd := &cobra.Command{
		Use: "items [ID]", Short: "List what has been read, newest first, or print one item", Args: takes(0, 1),
		Example: examples("items --limit 5", "items 16"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			if len(args) == 1 {
				it, err := a.Item(ctx, args[0])
				if err != nil {
					return err
				}
				return c.result(map[string]any{"items": []app.Item{it}}, func(p *page) { p.item(it) })
			}
			items, err := a.Items(ctx, wanted)
			if err != nil {
				return err
			}
			return c.result(map[string]any{"items": items}, func(p *page) {
				if len(items) == 0 && (wanted.Source != "" || wanted.Offset > 0 || c.asOf != "") {
					p.line("No items match.")
					return
				}
				p.items(items, a.Now())
			})
		}),
	}
	cmd.Flags().IntVar(&wanted.Limit, "limit", 20, "how many to list")
	cmd.Flags().IntVar(&wanted.Offset, "offset", 0, "how many to skip")
	cmd.Flags().StringVar(&wanted.Source, "source", "", "only those from the source with this `name`")
	return c.inThePast(cmd)
}

func (p *page) items(items []app.Item, now time.Time) {
	if len(items) == 0 {
		p.line("No items. `mindful-harness ingest PATH` reads some.")
	}
	var rows [][]string
	for _, it := range items {
		rows = append(rows, []string{
			fmt.Sprint(it.ID), when.Date(it.Time, now), display.Short(brief.Sender(cmp.Or(it.Author, it.Source)), 32),
			display.Short(cmp.Or(it.Title, it.Text), 120),
		})
	}
	p.table("", rows)
}

func (p *page) item(it app.Item) {
	p.heading(fmt.Sprint("Item ", it.ID), it.Title)
	p.detail("From:", it.Author)
	p.detail("Date:", it.Time.Format("Mon 2 Jan 2006 15:04 -07:00"))
	p.detail("Source:", strings.TrimSpace(it.Source+" "+it.Location))
	if it.Version > 1 {
		p.detail("Version:", fmt.Sprint(it.Version))
	}
	for _, attachment := range it.Attachments {
		p.detail("Attached:", attachment.Name)
	}
	p.distinction(it.Distinction)
	p.gap()
	p.WriteString(strings.TrimSpace(display.Lines(it.Text)) + "\n")
}

func (p *page) distinction(d *item.Distinction) {
	if d == nil {
		return
	}
	var nearest []string
	for _, id := range d.Nearest {
		nearest = append(nearest, fmt.Sprint("item ", id))
	}
	standing := "nothing recent resembles it"
	switch {
	case d.Repeat() && len(nearest) > 0:
		standing = "much the same as " + nearest[0]
	case len(nearest) > 0:
		standing = "nearest to " + strings.Join(nearest, ", ")
	}
	p.detail("Novelty:", fmt.Sprintf("%.2f, %s", d.Novelty, standing))
	p.detail("New in it:", strings.Join(d.New, ", "))
}
