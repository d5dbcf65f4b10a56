package cli

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// A harvestReport is what was proposed, and what became of it.
type harvestReport struct {
	app.Harvest
	Taken  []app.Changed `json:"taken"`
	Judged *app.Noticed  `json:"judged,omitempty"`
}

func (c *cli) harvest() *cobra.Command {
	var in app.Harvesting
	var all, shared bool
	cmd := &cobra.Command{
		Use: "harvest PATH...", Short: "Propose entries from what you have already written", Args: takes(1, math.MaxInt),
		Long: "Propose entries from decision records, design documents, sections of assumptions or risks,\n" +
			"and sheets of them. With --with-llm, your model also reads plans, notes and your own sent mail.\n\n" +
			"Nothing is held until you take it. What falls short of a decision becomes an assumption.\n" +
			"Harvesting again proposes only what is new or changed.",
		Example: examples("harvest docs/decisions", "harvest risks.xlsx --accept-all", "harvest ~/Notes/plan.md ~/Mail/Sent --with-llm"),
		RunE: c.withMind(func(ctx context.Context, a *app.App, paths []string) error {
			if !in.ByModel && in.Model+in.From != "" {
				return fault.Invalid("--model and --from need --with-llm", "add it, or leave them out")
			}
			root, err := sharedRoot(shared)
			if in.Paths, in.Share = paths, root; err != nil {
				return err
			}
			report, err := c.harvestAndTake(ctx, a, in, all)
			if err != nil {
				return err
			}
			if len(report.Taken) > 0 {
				judged, err := c.judgeNew(ctx, a)
				if report.Judged = &judged; err != nil {
					return err
				}
			}
			if err := c.result(report, func(p *page) { p.harvested(report, !all && !c.interactive(), a.Now()) }); err != nil || report.Errors == nil {
				return err
			}
			return errReported
		}),
	}
	cmd.Flags().BoolVar(&all, "accept-all", false, "take every proposal without asking")
	cmd.Flags().BoolVar(&shared, "shared", false, "also write what you take to files in this repository")
	cmd.Flags().BoolVar(&in.ByModel, "with-llm", false, "send each document to your model too")
	cmd.Flags().StringVar(&in.Model, "model", "", "the `model` for --with-llm")
	cmd.Flags().StringVar(&in.From, "from", "", "of mail, read only what this `address` sent")
	return cmd
}

// harvestAndTake takes every proposal, or those that a person at a terminal wants.
func (c *cli) harvestAndTake(ctx context.Context, a *app.App, in app.Harvesting, all bool) (report harvestReport, err error) {
	report.Taken = []app.Changed{}
	if report.Harvest, err = a.Harvest(ctx, in); err != nil {
		return report, err
	}
	for _, warning := range report.Warnings {
		c.warn("warning: " + warning)
	}
	for _, failure := range report.Errors {
		c.warn(failure)
	}
	for i, proposal := range report.Proposals {
		key := "y"
		if !all && !c.interactive() {
			break
		} else if !all {
			if err := c.print(func(p *page) {
				p.WriteString("\n")
				p.aside("%d of %d", i+1, len(report.Proposals))
				p.proposal(proposal)
			}); err != nil {
				return report, err
			}
			if key, err = c.choose("[y]es", "[n]o", "[a]ll the rest", "[q]uit"); err != nil || key == "q" {
				return report, err
			}
		}
		var taken []app.Changed
		if all = all || key == "a"; key == "n" {
			err = a.TurnDown(ctx, proposal)
		} else {
			taken, err = a.Take(ctx, proposal)
		}
		if report.Taken = append(report.Taken, taken...); err != nil {
			return report, err
		}
	}
	return report, nil
}

func (p *page) proposal(proposal app.Proposal) {
	label := display.Capitalised(string(proposal.Kind))
	if proposal.Revises != "" {
		label = "Revise " + proposal.Revises
	}
	p.heading(label+":", proposal.Value)
	if proposal.Kind == mind.Belief {
		p.detail("Could also be:", proposal.Alternatives...)
	} else {
		p.detail("Passed over:", proposal.Alternatives...)
	}
	p.detail("Revise if:", slices.Concat(proposal.ReviseIf, proposal.IfNumber, proposal.IfMentions)...)
	credit := []string{nearPath(proposal.String())}
	if proposal.Status != "" {
		credit = append(credit, proposal.Status)
	}
	if proposal.ByModel {
		credit = append(credit, "read by a model")
	}
	p.WriteString(p.Quotation(indent, display.Short(display.Line(proposal.Quote), 300), display.Line(strings.Join(credit, ", "))))
}

// nearPath leaves the working folder off a path.
func nearPath(path string) string {
	here, _ := os.Getwd() // without one, the path stays whole
	return strings.TrimPrefix(path, here+string(filepath.Separator))
}

func (p *page) harvested(r harvestReport, listing bool, now time.Time) {
	if listing {
		for _, proposal := range r.Proposals {
			p.proposal(proposal)
			p.gap()
		}
	}
	said := fmt.Sprintf("Read %s: %s", display.Count(r.Documents, "document"), display.Count(len(r.Proposals), "proposal"))
	if len(r.Taken) > 0 {
		said += fmt.Sprintf(", %d taken", len(r.Taken))
	}
	if r.Known > 0 {
		said += fmt.Sprintf(", and %d that you have answered before", r.Known)
	}
	p.line("%s.", said)
	for _, record := range r.NotCurrent {
		p.detail("Not current:", strings.TrimSuffix(nearPath(record.Path)+", "+record.Part, ", ")+" is "+record.Status)
		for _, key := range record.Held {
			p.next(display.Command("retire", key))
		}
	}
	if n := len(r.Rejections); n > 0 {
		p.detail("", display.Count(n, "proposal")+" of the model's did not pass the checks; --json says why.")
	}
	for _, taken := range r.Taken {
		if len(taken.Evidence) > 0 && taken.Evidence[0].Label == mind.Tripped {
			p.evidence(taken.Key+" "+labelOf(taken.Evidence[0]), taken.Evidence[0], now)
		}
	}
	switch {
	case r.Judged != nil:
		p.noticed(*r.Judged, now)
		p.next("mindful-harness brief")
	case listing && len(r.Proposals) > 0:
		p.line("Nothing is held yet. Run this on a terminal to choose among them, or add --accept-all.")
	case len(r.Proposals)+r.Known+len(r.NotCurrent) == 0 && r.Documents > 0:
		p.line("None has a decision, assumptions or risks under a heading. With --with-llm, your model reads any text.")
	}
}
