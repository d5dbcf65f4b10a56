package cli

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

func (c *cli) forget() *cobra.Command {
	var f app.Forgetting
	var yes bool
	cmd := &cobra.Command{
		Use: "forget [ITEM...]", Short: "Remove an item or a sender, and the text drawn from it, for good", Args: takes(0, math.MaxInt),
		Long: "Remove items, by id or external id, or all that one sender wrote. Their evidence and quotes\n" +
			"go too, and they are never read again. A document is known by its text, so an edited one is read.\n" +
			"A name must stand for one sender. This cannot be undone.",
		Example: examples("forget 16", "forget --sender billing@paybridge.example --yes"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, args []string) error {
			if f.Items = args; !yes && c.interactive() {
				if err := c.confirmForgetting(ctx, a, f); err != nil {
					return err
				}
			}
			done, err := a.Forget(ctx, f)
			if err != nil {
				return err
			}
			return c.result(map[string]any{"forgotten": done}, func(p *page) { p.forgotten(done) })
		}),
	}
	cmd.Flags().StringVar(&f.Sender, "sender", "", "forget all that this `party` wrote or will write: an address, a domain, or one sender's name")
	cmd.Flags().StringVar(&f.Sender, "from", "", "the same as --sender `party`")
	cmd.Flags().StringVar(&f.Source, "source", "", "forget all that the source with this `name` has brought so far")
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask first")
	atMostOneOf(cmd, "sender", "from")
	return cmd
}

func (c *cli) confirmForgetting(ctx context.Context, a *app.App, f app.Forgetting) error {
	const shown = 10
	authors, err := a.WouldForget(ctx, f)
	total := 0
	for _, n := range authors {
		total += n
	}
	if err != nil || total < 2 {
		return err
	}
	for i, author := range slices.Sorted(maps.Keys(authors)) {
		if i == shown {
			c.tell("and from " + display.Count(len(authors)-shown, "other sender"))
			break
		}
		c.tell(display.Count(authors[author], "item") + " from " + cmp.Or(author, "no named sender"))
	}
	if !c.confirm("Forget these " + display.Count(total, "item") + " for good?") {
		return fault.Failed("nothing was forgotten", "")
	}
	return nil
}

func (p *page) forgotten(done app.Forgotten) {
	if done.Items == 0 {
		p.line("That was already forgotten.")
	} else {
		p.line("Forgot %s.", countsInWords(archive.Counts{Items: done.Items, Evidence: done.Evidence, Entries: done.Entries}))
	}
	switch {
	case done.Sender != "":
		p.line("Nothing more from %s will be stored.", done.Sender)
	case done.Items > done.Documents:
		p.line("A forgotten message, entry or event is not read again, even if it changes.")
	}
	if done.Sender == "" && done.Documents > 0 {
		p.line("A forgotten document's text is not read again, under any name. Its path is not banned: " +
			"if the file is edited or replaced it is read as new, so move it out of any folder that is a source.")
	}
	p.aside("Not reached: the original files, earlier exports and backups, and quotes inside other people's replies.")
}
