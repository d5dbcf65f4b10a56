package brief

import (
	"fmt"
	"html"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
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
