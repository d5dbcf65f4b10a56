package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
)

const (
	indent     = "   "
	narrowest  = 20
	widestText = 100
)

// terminal returns the file descriptor of a stream that is a terminal.
func terminal(stream any) (fd int, ok bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

func styleFor(w io.Writer) display.Style {
	fd, ok := terminal(w)
	if !ok {
		return display.Style{}
	}
	width, height, err := term.GetSize(fd)
	if err != nil || width < narrowest {
		width = 80
	}
	return display.Style{Width: min(width-1, widestText), Height: height, Colour: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// result prints a command's result: value as JSON with --json, and otherwise what words writes.
func (c *cli) result(value any, words func(*page)) error {
	if c.json {
		return writeJSON(c.stdout, value)
	}
	return c.print(words)
}

func (c *cli) print(words func(*page)) error {
	p := &page{Style: c.style}
	words(p)
	_, err := io.WriteString(c.stdout, p.String())
	return err
}

// warn writes one line to standard error.
func (c *cli) warn(message string) {
	fmt.Fprintln(c.stderr, "mindful-harness: "+display.Line(secret.Mask(message))) // it may repeat a mistyped argument
}

func writeJSON(w io.Writer, value any) error {
	var encoded, safe bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// JSON escapes only the first 32 control characters, and a terminal obeys others too.
	for _, r := range encoded.String() {
		if r > '~' && display.Unsafe(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := w.Write(safe.Bytes())
	return err
}

// A page collects text for a person. Its methods take untrusted text, and none
// lets a control character through.
type page struct {
	display.Style
	strings.Builder
}

func (p *page) line(format string, args ...any) {
	p.WriteString(p.Paragraph("", "", display.Line(fmt.Sprintf(format, args...)), nil))
}

// heading starts a line with a bold name.
func (p *page) heading(name, rest string) {
	name = display.Line(name)
	text := p.Paragraph("", indent, strings.TrimSpace(name+"  "+display.Line(rest)), nil)
	p.WriteString(strings.Replace(text, name, p.Bold(name), 1))
}

// detail writes an indented, labelled line, or nothing if there is no text.
func (p *page) detail(label string, texts ...string) {
	if text := display.Line(strings.Join(texts, "; ")); text != "" {
		p.WriteString(p.Paragraph(indent, indent+"  ", strings.TrimSpace(label+" "+text), nil))
	}
}

func (p *page) aside(format string, args ...any) {
	p.WriteString(p.Paragraph("", "", display.Line(fmt.Sprintf(format, args...)), p.Faint))
}

// next suggests a command.
func (p *page) next(command string) {
	p.WriteString(indent + p.Command(display.Lines(command)) + "\n")
}

// gap leaves one blank line, except at the top.
func (p *page) gap() {
	if p.Len() > 0 && !strings.HasSuffix(p.String(), "\n\n") {
		p.WriteString("\n")
	}
}

// table aligns rows in columns. On a terminal the last column is cut to fit.
func (p *page) table(prefix string, rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i := range row {
			row[i] = display.Line(row[i])
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	for _, row := range rows {
		line, last := prefix, row[len(row)-1]
		for i, cell := range row[:len(row)-1] {
			if widths[i] > 0 {
				line += fmt.Sprintf("%-*s  ", widths[i], cell)
			}
		}
		if p.Width > 0 {
			last = display.Short(last, max(p.Width-utf8.RuneCountInString(line)-1, 20))
		}
		p.WriteString(strings.TrimRight(line+last, " ") + "\n")
	}
}
