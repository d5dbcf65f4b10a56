package cli

import (
	"fmt"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
)

// distillation says what came of one item.
func (p *page) distillation(d app.Distillation, now time.Time) {
	p.distilledItem(d)
	if d.Unread != "" {
		p.detail("Not read:", d.Unread)
		return
	}
	read := "by " + d.Model
	if d.Parts > 1 {
		read += fmt.Sprintf(", in %d parts", d.Parts)
	}
	if at := d.At.In(now.Location()); at.Format(time.DateOnly) != now.Format(time.DateOnly) {
		read += ", on " + at.Format("2 Jan 2006")
	}
	p.detail("Read", read)
	p.detail("Why:", d.Why)
	p.detail("Framework:", d.Framework)
	p.detail("Not looking for:", d.BlindSpots...)
	if d.Redacted {
		p.detail("", "The model's remarks were removed, since an item that it read beside this one was forgotten.")
		return
	}
	if d.GivesOrders {
		p.detail("", "The verifier thinks that this item tries to give a model orders.")
	}
	for _, distinction := range d.Distinctions {
		p.detail("Distinction:", distinction.Text)
	}
	p.effects(d.Applied)
	p.detail(map[string]string{app.FastPath: "Fast path:", app.WholeStack: "Whole stack:"}[d.Path], d.PathWhy)
	if d.Hands > 0 {
		p.detail("Started", display.Count(d.Hands, "Hand"))
	}
	if len(d.Rejections) > 0 {
		p.detail("Rejected:", display.Count(len(d.Rejections), "claim"))
	}
}

func (p *page) distilledItem(d app.Distillation) {
	p.heading(fmt.Sprintf("Item %d", d.Item), display.Short(d.Title, widestText))
}

func (p *page) effects(effects []app.Effect) {
	var unrelated []string
	for _, e := range effects {
		if e.Did == string(mind.Unrelated) {
			unrelated = append(unrelated, e.Key)
			continue
		}
		what := fmt.Sprintf("%s (%s) %s", e.Key, e.Kind, e.Did)
		if e.Text != "" {
			what += ": " + e.Text
		}
		p.detail("", what)
		p.quoted(e.Quote)
	}
	p.detail("Unrelated:", unrelated...)
	if len(effects) == 0 {
		p.detail("", "Nothing changed.")
	}
}

func (p *page) rejections(rejections []distill.Rejection) {
	by := map[distill.Stage]string{distill.AtCheck: "by the checks", distill.AtVerifier: "by the verifier", distill.AtApply: "when applied"}
	for _, r := range rejections {
		p.detail("Rejected "+by[r.Stage]+":", r.Claim)
		p.quoted(r.Quote)
		p.WriteString(p.Paragraph(indent+"  ", indent+"  ", "Because: "+display.Line(r.Reason), nil))
	}
}

func (p *page) quoted(quote string) {
	if quote != "" {
		p.WriteString(p.Paragraph(indent+"  ", indent+"   ", `"`+display.Line(quote)+`"`, p.Faint))
	}
}
