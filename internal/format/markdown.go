package format

import (
	"cmp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/mindful-harness/mindful-harness/internal/fault"
)

// maxMarks limits the marks that can nest between two blank lines. The parser's
// time grows with their square.
const maxMarks = 10_000

var errTangled = fault.TooLarge("has over 10,000 Markdown marks in one paragraph", "rename it to .txt to read it as plain text")

func readMarkdown(data []byte, charset string) (document, error) {
	source, err := readText(data, charset)
	if err != nil {
		return document{}, err
	}
	matter, body := frontMatter(source.text)
	if isTangled(body) {
		return document{}, errTangled
	}
	// Embedded HTML is passed on, so that what it hides stays out. Line ends are
	// kept, which keeps the rows of a table apart.
	var page strings.Builder
	if err := goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe(), html.WithHardWraps())).Convert([]byte(body), &page); err != nil {
		return document{}, err
	}
	d, err := article(page.String())
	d.title, d.author, d.date = cmp.Or(matter["title"], d.title), matter["author"], matter["date"]
	d.warning = source.warning
	return d, err
}

func isTangled(text string) bool {
	marks := 0
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " \t\n-+.)0123456789")
		marks += len(strings.Fields(line[:len(line)-len(content)])) / 2 // lists within lists on one line
		for _, mark := range [...]string{"*", "_", "[", "]", ">", "<", "`"} {
			marks += strings.Count(content, mark)
		}
		if marks > maxMarks {
			return true
		}
		if strings.Trim(line, " \t\n") == "" {
			marks = 0
		}
	}
	return false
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
