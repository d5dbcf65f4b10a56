package brief

import (
	"strings"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
)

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
