package format

import (
	"regexp"
	"strings"
	"sync"
)

// Plain-text markup is read as it is written, but for what would mislead: comments, TeX's commands, and tables.

// readMarkup reads reStructuredText, Org, AsciiDoc and the like, whose tables are drawn with bars.
func readMarkup(data []byte, charset string) (document, error) {
	source, err := readText(data, charset)
	if err != nil {
		return document{}, err
	}
	var p prose
	properties := map[string]string{}
	for line := range strings.SplitSeq(source.text, "\n") {
		bare := strings.TrimSpace(line)
		if setting, ok := strings.CutPrefix(bare, "#+"); ok {
			name, value, _ := strings.Cut(setting, ":")
			properties[strings.ToLower(name)] = strings.Trim(value, " <>[]")
			continue
		}
		p.writeLine(line, strings.HasPrefix(bare, "|") || strings.HasPrefix(bare, "+-") || strings.HasPrefix(bare, "+="), "|")
	}
	d, err := p.document()
	d.title, d.author, d.warnings = properties["title"], properties["author"], source.warnings
	d.source = source.text
	return d, err
}

// writeLine adds a line of markup, which may be a row of a table or a rule across one.
func (p *prose) writeLine(line string, isRow bool, bar string) {
	switch {
	case isRow && p.nesting == 0:
		p.endParagraph()
		p.openTable(true)
	case !isRow && p.nesting > 0:
		p.closeTable()
	}
	switch {
	case isRow && strings.Trim(line, "|+-=: \t") == "":
	case isRow:
		p.writeRow(strings.Split(line, bar))
	case strings.TrimSpace(line) == "":
		p.endParagraph()
	default:
		p.write(line)
		p.part("\n")
	}
}

var tex = sync.OnceValue(func() (t struct{ comment, title, dropped, block, command *regexp.Regexp }) {
	t.comment = regexp.MustCompile(`(?m)^[ \t]*%.*\n?|(^|[^\\])%.*`)
	t.title = regexp.MustCompile(`\\title\{([^{}]*)\}`)
	t.dropped = regexp.MustCompile(`\\begin\{tabular\}\{(?:[^{}]|\{[^{}]*\})*\}|` +
		`\\(?:label|ref|cite\w*|includegraphics|begin|end|sout|vspace|hspace|input|bibliography\w*)\*?(?:\[[^\]]*\])?\{[^{}]*\}(?:\[[^\]]*\])?`)
	t.block = regexp.MustCompile(`\\(?:(?:sub)*section|chapter|paragraph|caption)\*?\{([^{}]*)\}|\\item\b`)
	t.command = regexp.MustCompile(`\\[a-zA-Z]+\*?`)
	return t
})

func readTeX(data []byte, charset string) (document, error) {
	source, err := readText(data, charset)
	if err != nil {
		return document{}, err
	}
	body, title := tex().comment.ReplaceAllString(source.text, "$1"), ""
	if m := tex().title.FindStringSubmatch(body); m != nil {
		title = m[1]
	}
	if _, after, found := strings.Cut(body, `\begin{document}`); found {
		body = after
	}
	const bar = "\x00" // which the text cannot have
	body = tex().block.ReplaceAllString(tex().dropped.ReplaceAllString(body, ""), "\n\n$1\n\n")
	body = strings.NewReplacer(`\\`, "", `\%`, "%", `\$`, "$", `\&`, "&", `\_`, "_", `\#`, "#", `\,`, " ", "&", bar, "~", " ", "$", "").Replace(body)
	body = strings.NewReplacer("{", "", "}", "").Replace(tex().command.ReplaceAllString(body, ""))
	var p prose
	for line := range strings.SplitSeq(body, "\n") {
		p.writeLine(strings.TrimSpace(line), strings.Contains(line, bar) || p.nesting > 0 && strings.TrimSpace(line) == "", bar)
	}
	d, err := p.document()
	d.title, d.warnings = title, source.warnings
	return d, err
}
