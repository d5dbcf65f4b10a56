package format

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	markdownext "github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	markdownrenderer "github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	markdowntext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// maxMarks limits the marks that can nest between two blank lines. The parser's
// time grows with their square.
const maxMarks = 10_000

// maxLinesAndMarks limits a whole file, whose tree takes up to a kilobyte for each.
const maxLinesAndMarks = 500_000

const readAsText = "rename it to .txt to read it as plain text"

var (
	errTangled      = fault.TooLarge("has over 10,000 Markdown marks in one paragraph", readAsText)
	errLongMarkdown = fault.TooLarge("has over 500,000 lines and Markdown marks", readAsText)
)

func readMarkdown(data []byte, charset string) (document, error) {
	source, err := readText(data, charset)
	if err != nil {
		return document{}, err
	}
	matter, body := frontMatter(source.text)
	if err := checkMarks(body); err != nil {
		return document{}, err
	}
	page, err := markdownPage(body)
	if err != nil {
		return document{}, err
	}
	d, err := article(page)
	d.title, d.author, d.date = cmp.Or(matter["title"], d.title), matter["author"], matter["date"]
	d.warnings, d.source, d.isMarkdown = source.warnings, source.text, true
	return d, err
}

func markdownPage(markdown string) (_ string, err error) {
	var page boundedPage
	defer func() {
		if page.full {
			_, err = recover(), errUnpacked
		}
	}()
	// Embedded HTML is passed on, so that what it hides stays out. Line ends are
	// kept, which keeps the rows of a table apart.
	err = goldmark.New(extensionsFor(markdown), goldmark.WithRendererOptions(html.WithUnsafe(), html.WithHardWraps())).Convert([]byte(markdown), &page)
	return page.text.String(), err
}

func extensionsFor(markdown string) goldmark.Option {
	if hasHugeTable(markdown) {
		return goldmark.WithExtensions(strikethrough{})
	}
	return goldmark.WithExtensions(strikethrough{}, markdownext.Table)
}

// hasHugeTable reports whether tables could have too many cells, as the parser fills each short row to the full width. They are then read as text.
func hasHugeTable(markdown string) bool {
	cells, width := 0, 0
	for line := range strings.Lines(markdown) {
		if width = max(width, strings.Count(line, "|")); strings.TrimSpace(line) == "" {
			width = 0
		}
		cells += width
	}
	return cells > maxLinesAndMarks/2
}

// strikethrough takes "~~struck~~" but not GitHub's single tilde, which people also write for "about".
type strikethrough struct{ parser.InlineParser }

func (strikethrough) Extend(m goldmark.Markdown) {
	m.Parser().AddOptions(parser.WithInlineParsers(util.Prioritized(strikethrough{markdownext.NewStrikethroughParser()}, 500)))
	m.Renderer().AddOptions(markdownrenderer.WithNodeRenderers(util.Prioritized(markdownext.NewStrikethroughHTMLRenderer(), 500)))
}

func (s strikethrough) Parse(parent ast.Node, block markdowntext.Reader, context parser.Context) ast.Node {
	if line, _ := block.PeekLine(); !bytes.HasPrefix(line, []byte("~~")) {
		return nil
	}
	return s.InlineParser.Parse(parent, block, context)
}

// A boundedPage stops a long link that is referred to over and over. It
// panics, because the renderer carries on after an error.
type boundedPage struct {
	text strings.Builder
	full bool
}

func (p *boundedPage) Write(data []byte) (int, error) {
	if p.full = p.text.Len()+len(data) > 2*maxBytes; p.full { // with room for the tags
		panic(errUnpacked)
	}
	return p.text.Write(data)
}

func checkMarks(text string) error {
	marks, total := 0, 0
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " \t\n-+.)0123456789")
		before := marks
		marks += len(strings.Fields(line[:min(len(line)-len(content), maxLinesAndMarks)])) / 2 // lists within lists on one line
		for _, mark := range [...]string{"*", "_", "[", "]", ">", "<", "`", "~"} {
			marks += strings.Count(content, mark)
		}
		if marks > maxMarks {
			return errTangled
		}
		if strings.Trim(line, " \t\n") == "" {
			marks = 0
		} else if total += 1 + marks - before; total > maxLinesAndMarks {
			return errLongMarkdown
		}
	}
	return nil
}

// frontMatter takes the one-line values from an opening block of YAML or TOML.
// People's front matter is often valid as neither, as in "title: Fees: a note".
func frontMatter(text string) (values map[string]string, body string) {
	fence, rest, _ := strings.Cut(strings.TrimLeft(text, "\n"), "\n")
	separator := map[string]string{"---": ":", "+++": "="}[strings.TrimSpace(fence)]
	if separator == "" {
		return nil, text
	}
	values = map[string]string{}
	for line := range strings.Lines(rest) {
		rest = rest[len(line):]
		if end := strings.TrimSpace(line); len(values) > 0 && (end == strings.TrimSpace(fence) || end == "...") {
			return values, rest
		}
		key, value, ok := strings.Cut(line, separator)
		if key = strings.TrimRight(key, " \t"); ok && !strings.ContainsAny(key, " \t") {
			values[strings.ToLower(key)] = scalarValue(value)
		} else if len(values) == 0 && line[0] != '#' && line[0] != '\n' {
			break // the fence was a rule above ordinary text
		}
	}
	return nil, text
}

func scalarValue(s string) string {
	s = strings.TrimSpace(s)
	if len(s) > 1 && (s[0] == '"' || s[0] == '\'') && s[len(s)-1] == s[0] {
		return strings.NewReplacer(`\"`, `"`, "''", "'").Replace(s[1 : len(s)-1])
	}
	if strings.Trim(s, ">|-+") == "" { // the value is on the lines below
		return ""
	}
	return s
}
