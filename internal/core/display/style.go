package display

import (
	"strings"
	"unicode/utf8"
)

// A Style says how text is laid out. The zero value is for a pipe: no colour,
// and no wrapping that would split a quote for grep.
type Style struct {
	Width  int
	Height int // of the screen, or 0 if that is not known
	Colour bool
}

func (s Style) paint(code, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Bold is for headings and keys.
func (s Style) Bold(text string) string { return s.paint("1", text) }

// Faint is for what can be skipped.
func (s Style) Faint(text string) string { return s.paint("2", text) }

// Quote is for evidence.
func (s Style) Quote(text string) string { return s.paint("33", text) }

// Command is for what to type next.
func (s Style) Command(text string) string { return s.paint("36", text) }

// Paragraph wraps one line of text, with a prefix for its first line and another
// for the rest. paint may be nil. Empty text gives nothing.
func (s Style) Paragraph(first, rest, text string, paint func(string) string) string {
	if text == "" {
		return ""
	}
	var out strings.Builder
	for i, line := range Wrap(text, s.Width-len(rest)) {
		if i > 0 {
			first = rest
		}
		if paint != nil {
			line = paint(line)
		}
		out.WriteString(first + line + "\n")
	}
	return out.String()
}

// Quotation writes a quote and its credit, on one line if they fit.
func (s Style) Quotation(indent, quote, credit string) string {
	if credit != "" && (s.Width == 0 || utf8.RuneCountInString(indent+quote+credit)+2 <= s.Width) {
		return indent + s.Quote(quote) + "  " + s.Faint(credit) + "\n"
	}
	return s.Paragraph(indent, indent, quote, s.Quote) + s.Paragraph(indent, indent, credit, s.Faint)
}
