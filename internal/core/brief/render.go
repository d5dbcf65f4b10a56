package brief

import (
	"cmp"
	"fmt"
	"html"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

const indent = "   "

// Text writes the brief for a pipe, or for a terminal, whose screen it tries to fit.
func (b Brief) Text(style display.Style) string { return b.page().fitted(style) }

func (p page) text(style display.Style) string {
	out := style.Paragraph("", "", p.Headline, style.Bold)
	for _, block := range p.Blocks {
		if !block.Tight {
			out += "\n"
		}
		out += block.Text(style)
	}
	// What leaves through a pipe may come back as mail.
	if len(p.Blocks) > 0 && style.Width == 0 {
		p.Footer = strings.TrimSpace(p.Footer + " " + item.Signoff)
	}
	if p.Footer != "" {
		out += "\n" + style.Paragraph("", "", p.Footer, style.Faint)
	}
	return out
}

// Text writes the block for a terminal or a pipe.
func (b Block) Text(style display.Style) string {
	if b.under {
		return style.Paragraph(indent, indent+"  ", b.Lead, nil)
	}
	out := style.Paragraph("", indent, strings.TrimSpace(b.Label+" "+b.Lead), nil)
	out = strings.Replace(out, b.Label, style.Bold(b.Label), 1)
	out += style.Quotation(indent, b.Quote, b.Credit)
	out += style.Paragraph(indent, indent, b.Note, nil)
	if b.Command != "" {
		out += indent + style.Command(display.Lines(b.Command)) + "\n"
	}
	return out
}

// Markdown writes the brief with all stored text escaped, so none of it becomes a link or an image.
func (b Brief) Markdown() string {
	p := b.page()
	var out strings.Builder
	fmt.Fprintf(&out, "## %s\n", display.Markdown(p.Headline))
	for _, block := range p.Blocks {
		if block.under {
			fmt.Fprintf(&out, "- %s\n", display.Markdown(block.Lead))
			continue
		}
		fmt.Fprintf(&out, "\n%s\n", strings.TrimSpace("**"+block.Label+"** "+display.Markdown(block.Lead)))
		if block.Quote != "" {
			fmt.Fprintf(&out, "\n> %s\n", display.Markdown(strings.TrimSpace(block.Quote+" "+block.Credit)))
		}
		if block.Note != "" {
			fmt.Fprintf(&out, "\n%s\n", display.Markdown(block.Note))
		}
		if block.Command != "" {
			fmt.Fprintf(&out, "\n    %s\n", display.Lines(block.Command))
		}
	}
	if len(p.Blocks) > 0 {
		fmt.Fprintf(&out, "\n%s\n", strings.TrimSpace(p.Footer+" "+item.Signoff))
	}
	return out.String()
}

// HTML writes the brief as a page with inline styles, which is what mail programs keep.
func (b Brief) HTML() string {
	p := b.page()
	var out strings.Builder
	element := func(tag, style, text string) {
		if text != "" {
			fmt.Fprintf(&out, "<%s style=\"%s\">%s</%[1]s>\n", tag, style, html.EscapeString(text))
		}
	}
	const faint = "margin:.3em 0;font:14px/1.5 system-ui,sans-serif;opacity:.7"
	fmt.Fprintf(&out, `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><title>%s</title></head>
<body style="max-width:40em;margin:2em auto;padding:0 1em;font:17px/1.5 Georgia,serif">
`, html.EscapeString(p.Headline))
	element("h1", "font-size:1.4em;font-weight:normal", p.Headline)
	for _, block := range p.Blocks {
		if block.under {
			element("p", "margin:.3em 0 .3em 1em", block.Lead)
			continue
		}
		fmt.Fprintf(&out, "<p style=\"margin:1.4em 0 .3em\"><b>%s</b> %s</p>\n", html.EscapeString(block.Label), html.EscapeString(block.Lead))
		element("p", "margin:.4em 0;padding-left:.8em;border-left:3px solid #c08a3e;font-style:italic", block.Quote)
		element("p", faint, block.Credit)
		element("p", faint, block.Note)
		element("code", "font-size:13px", block.Command)
	}
	element("p", faint+";margin-top:2.5em", strings.TrimSpace(p.Footer+" "+item.Signoff))
	return out.String() + "</body></html>\n"
}

// fitted gives up what can best be spared, until the page and a prompt fit the
// screen. Quotes and commands always stay, so a very small screen still scrolls.
func (p page) fitted(style display.Style) string {
	out := p.text(style)
	for _, shed := range []func(){
		func() { p.cutOneLiners(style.Width) },
		func() { p.dropNotes(1) },
		func() { p.dropNotes(0) },
	} {
		if fits(out, style) {
			return out
		}
		shed()
		out = p.text(style)
	}
	if fits(out, style) {
		return out
	}
	return strings.ReplaceAll(out, "\n\n", "\n")
}

func fits(text string, style display.Style) bool {
	return style.Height <= 0 || strings.Count(text, "\n") < style.Height
}

// cutOneLiners shortens each to a single line, unless too little of it would be left.
func (p page) cutOneLiners(width int) {
	const leastWorthReading = 20
	for i, b := range p.Blocks {
		room := width - len(indent) - utf8.RuneCountInString(b.Label+" …"+b.ending)
		if b.under {
			room -= len(indent)
		}
		if b.ending != "" && room >= leastWorthReading {
			p.Blocks[i].Lead = display.Short(strings.TrimSuffix(b.Lead, b.ending), room) + b.ending
		}
	}
}

// dropNotes leaves only the first few, which `review` shows anyway.
func (p page) dropNotes(keep int) {
	for i, b := range p.Blocks {
		if b.Note == "" || b.failure {
			continue
		}
		if keep--; keep < 0 {
			p.Blocks[i].Note = ""
		}
	}
}

// A Block is one point in words.
type Block struct {
	Label   string // "1." or a heading such as "Overconfident up:"
	Lead    string
	Quote   string
	Credit  string
	Note    string
	Command string
	Tight   bool // follows the block before without a gap

	under   bool   // is listed under the block before
	failure bool   // its Note is a source's failure, and is never left out
	ending  string // of a one-liner's Lead: the part that is never cut
}

const (
	valueLength = 110
	quoteLength = 260

	subjectLength = 70
)

func (p Point) oneLiner(label, remark string) Block {
	ending := fmt.Sprintf(" (%s%s)", display.Line(p.Key), remark)
	return Block{Label: label, Lead: display.Short(p.Value, valueLength) + ending, ending: ending}
}

// Block puts an alert's point in words.
func (p Point) Block(now time.Time) Block {
	block := p.quoted("", now)
	block.Lead += ": " + display.Line(p.Why)
	block.Command = p.Command
	var notes []string
	if p.Evidence != nil && p.Evidence.Reason == mind.Outlived {
		notes = append(notes, "The item has been replaced since.")
	}
	switch {
	case len(p.OtherRules) > 0:
		notes = append(notes, "Also tripped: "+listOf(p.OtherRules, "; ", 3)+".")
	case p.More >= mind.DoubtsShown-1:
		notes = append(notes, fmt.Sprintf("At least %d more like it.", p.More))
	case p.More > 0:
		notes = append(notes, fmt.Sprintf("%d more like it.", p.More))
	}
	switch {
	case p.Evidence != nil && p.Evidence.PointsTo != "":
		notes = append(notes, PointsTo(*p.Evidence))
	case p.Kind == mind.Decision:
		notes = append(notes, "You passed over: "+listOf(p.Alternatives, "; ", 3)+".")
	case len(p.Alternatives) > 0:
		notes = append(notes, "It could be: "+listOf(p.Alternatives, "; ", 3)+".")
	}
	if p.WrittenIn != nil {
		notes = append(notes, "Now in doubt: "+display.Line(p.WrittenIn.String())+".")
	}
	if len(p.Resting) > 0 {
		notes = append(notes, "Resting on it: "+listOf(p.Resting, "; ", 3)+".")
	}
	block.Note = strings.Join(notes, "  ")
	return block
}

func (p Point) quoted(label string, now time.Time) Block {
	block := Block{Label: label, Lead: display.Short(p.Value, valueLength)}
	switch {
	case p.Kind == mind.Decision:
		block.Lead += fmt.Sprintf(" (decided %s%s)", when.Date(p.Created, now), p.unexamined())
	case p.Assumed:
		block.Lead += " (assumed, unexamined)"
	case p.Kind.Conditional() && p.Alert != mind.AlertCertainty: // that alert gives the confidence itself
		block.Lead += fmt.Sprintf(" (%.2f%s)", p.Confidence, p.unexamined())
	}
	if p.Evidence != nil {
		block.Quote, block.Credit = Quote(*p.Evidence, now)
	}
	return block
}

func (p Point) unexamined() string {
	if p.Assumed || p.Overconfident && p.Alert != mind.AlertCertainty {
		return ", unexamined"
	}
	return ""
}

// Quote puts evidence in words: the quote, and who wrote it when. What a file
// or a silence shows is the product's own sentence, so it gets no quotation marks.
func Quote(ev mind.Evidence, now time.Time) (quote, credit string) {
	quote = display.Short(ev.Quote, quoteLength)
	if ev.Withheld {
		return "The quote is withheld from agents.", display.Line(ev.Source)
	}
	if ev.Item == 0 {
		return quote, ""
	}
	if ev.OfEvent {
		ev.Author, ev.Title = "", "" // its organiser did not write the quote
	}
	credit = Sender(cmp.Or(ev.Author, ev.Title, ev.Source))
	if ev.Judge.Kind == mind.Model && ev.Author != "" && ev.Title != "" { // which the judge read too
		credit += `, "` + display.Short(ev.Title, subjectLength) + `"`
	}
	if credit += ", " + when.Day(ev.When(), now); ev.Before != "" {
		credit += `; before, it said "` + display.Short(ev.Before, quoteLength) + `"`
	}
	return `"` + quote + `"`, credit
}

// PointsTo names the alternative or trigger that a judge found a quote to bear out.
func PointsTo(ev mind.Evidence) string {
	return "It points to: " + listOf([]string{ev.PointsTo}, "", 1) + "."
}

// Sender shortens "Name <address>" to the address, which is the harder part to
// fake, or to the name where an archive has scrambled the address.
func Sender(author string) string {
	if open := strings.LastIndexByte(author, '<'); open > 0 && strings.HasSuffix(author, ">") {
		address := author[open+1 : len(author)-1]
		if author = author[:open]; strings.Count(address, "@") == 1 && !strings.ContainsAny(address, " |") {
			author = address
		}
	}
	return display.Short(author, 60)
}

func listOf(all []string, separator string, most int) string {
	var shown []string
	for _, s := range all[:min(most, len(all))] {
		shown = append(shown, strings.TrimSuffix(display.Short(s, 60), "."))
	}
	if len(all) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(all)-most))
	}
	return strings.Join(shown, separator)
}
