package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/core/adage"
)

func (c *cli) adage() *cobra.Command {
	return &cobra.Command{
		Use: "adage [TEXT]", Short: "Give the saying that points the other way, or list all the pairs",
		Long:    "Most sayings have an opposite that sounds just as wise, so neither is a reason.\nOne that you use in a framing or a reason brings up its opposite by itself.",
		Example: examples("adage 'better safe than sorry'", "adage"),
		RunE: func(_ *cobra.Command, args []string) error {
			pairs := adage.All()
			if len(args) > 0 {
				pairs = append([]adage.Pair{}, adage.In(strings.Join(args, " "))...)
			}
			return c.result(map[string]any{"adages": pairs}, func(p *page) {
				for _, pair := range pairs {
					p.line("%s. But also: %s.", pair.Adage, pair.Counter)
				}
				if len(pairs) == 0 {
					p.line("That has no saying that I know. Try it yourself: when would the opposite be the wiser course?")
				}
			})
		},
	}
}

func (p *page) adages(pairs []adage.Pair) {
	for _, pair := range pairs {
		p.detail("", `"`+pair.Adage+`", but also "`+pair.Counter+`". What makes this a case of the first?`)
	}
}
