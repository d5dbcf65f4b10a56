package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

// standing sums an entry up in a few words: its confidence, and whatever is unusual.
func standing(e app.Entry, now time.Time) string {
	var marks []string
	if e.Confidence != nil {
		marks = append(marks, fmt.Sprintf("%.2f", *e.Confidence))
	}
	if e.Intensity != nil && e.Status == mind.Open {
		marks = append(marks, fmt.Sprintf("intensity %.2f", *e.Intensity))
	}
	if e.Overconfident || e.Assumed {
		marks = append(marks, "unexamined")
	}
	if e.Repair != "" {
		marks = append(marks, "needs repair")
	}
	switch {
	case e.Outcome != nil:
		marks = append(marks, fmt.Sprintf("settled %t", *e.Outcome))
	case e.Status != mind.Open:
		marks = append(marks, strings.ReplaceAll(string(e.Status), "_", " "))
	case e.Alert != "" && e.Alert != mind.AlertCertainty:
		marks = append(marks, "alert: "+string(e.Alert))
	case !e.Snoozed.IsZero():
		marks = append(marks, "snoozed until "+when.Date(e.Snoozed, now))
	case e.RoutedTo != "":
		marks = append(marks, "routed to "+e.RoutedTo)
	}
	if e.Origin.Kind != mind.Human {
		marks = append(marks, "by "+e.Origin.Someone())
	}
	return strings.Join(marks, ", ")
}

// entry writes an entry's first line, and what it is held against.
func (p *page) entry(e app.Entry, now time.Time) {
	summary := e.Value
	if marks := standing(e, now); marks != "" {
		summary += " (" + marks + ")"
	}
	p.heading(e.Key, summary)
	if e.Kind == mind.Decision {
		p.detail("Passed over:", e.Alternatives...)
	} else {
		p.detail("Could also be:", e.Alternatives...)
	}
	p.detail("Enables:", e.Enables)
	p.detail("Connects:", e.Connects...)
	p.detail("Answer:", e.Answer)
	p.detail("To repair:", e.Repair)
}

// particulars writes the rest of what was said about an entry.
func (p *page) particulars(e app.Entry, needsJudgement []string) {
	p.detail("Framing:", e.Framing)
	p.detail("Next:", e.Next)
	p.detail("Cites:", e.Cites...)
	p.detail("Rests on:", e.RestsOn...)
	p.detail("Stakes:", e.Stakes...)
	p.detail("Project:", e.Project)
	p.detail("Shared in:", nearPath(e.SharedIn()))
	p.detail("Written in:", e.WrittenIn.String())
	p.detail("Tripwires:", e.Tripwires...)
	p.detail("Also looks for:", e.Cues...)
	p.detail("Only you or a model can judge:", needsJudgement...)
}

// evidence writes one quote under a label.
func (p *page) evidence(label string, ev mind.Evidence, now time.Time) {
	quote, credit := brief.Quote(ev, now)
	if ev.Item != 0 {
		credit += fmt.Sprintf(", item %d", ev.Item)
	}
	p.detail("", label)
	p.WriteString(p.Quotation(indent+"  ", quote, credit))
	if ev.Reason == mind.Outlived {
		p.detail("  Note:", ev.Reason)
	}
	if ev.PointsTo != "" {
		p.detail("  It points to:", ev.PointsTo)
	}
	if ev.Proposal != nil {
		p.detail("  Proposal "+ev.Proposal.ID+":", ev.Proposal.Summary)
	}
}

func labelOf(ev mind.Evidence) string {
	switch {
	case ev.Rule != "":
		return ev.Caption() + " (" + ev.Rule + ")"
	case ev.Judge.Kind != "" && ev.Reason != "":
		return ev.Caption() + ": " + ev.Reason
	}
	return ev.Caption()
}

// held confirms a new or revised entry, and says what will be watched.
func (p *page) held(c app.Changed, now time.Time) {
	const shown = 3
	p.entry(c.Entry, now)
	p.particulars(c.Entry, c.NeedsJudgement)
	if !c.ReviewBy.IsZero() {
		p.detail("Review by:", when.Date(c.ReviewBy, now))
	}
	if c.RoutedTo == mind.ToFirehose {
		p.detail("", "New items are watched for an answer.")
	}
	if c.Kind.Claims() && len(c.Tripwires) == 0 && !c.Judged {
		p.detail("", "Watched for related passages only; `meaning fetch`, --if-mentions or --if-number would raise an alert.")
	}
	p.consequences(c)
	for _, warning := range c.Warnings {
		p.detail("Note:", warning)
	}
	p.answered(c.Answered, now)
	if c.OpenAlert != nil && (len(c.Evidence) == 0 || !c.Evidence[0].Label.Doubts()) {
		p.leftOpen(c, now)
	}
	if len(c.Evidence) > 0 {
		p.gap()
		p.line("Already found:")
	}
	for _, ev := range c.Evidence[:min(shown, len(c.Evidence))] {
		p.evidence(labelOf(ev), ev, now)
	}
	if more := len(c.Evidence) - shown; more > 0 {
		p.detail("", fmt.Sprintf("and %d more:", more))
		p.next(display.Command("why", c.Key))
	}
}

// consequences says what a change has flagged, and whether certainty is still unexamined.
func (p *page) consequences(c app.Changed) {
	p.detail("Now flagged, because they rest on it:", c.Flagged...)
	if c.Overconfident {
		p.detail("", "This much certainty is an alarm until you say what would change your mind:")
		p.next(display.Command("keep --because '…'", c.Key))
	}
}
