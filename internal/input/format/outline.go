package format

import (
	"bytes"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/item"

	markdownast "github.com/yuin/goldmark/extension/ast"

	markdowntext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// outline returns the document's headings, paragraphs, items and rows, for a harvest.
func (d document) outline(name string) []item.Block {
	switch {
	case d.isMarkdown:
		return markdownOutline(d.source)
	case d.source != "" && !d.isSheet:
		return linesOutline(d.source, extension(name) == ".org")
	}
	return d.proseOutline()
}

func markdownOutline(source string) (blocks []item.Block) {
	matter, body := frontMatter(source)
	for _, label := range []string{"status", "superseded-by", "superseded_by"} {
		if matter[label] != "" {
			blocks = append(blocks, item.Block{Text: label + ": " + matter[label], Line: 1})
		}
	}
	data := []byte(body)
	line, counted := 1+strings.Count(source[:len(source)-len(body)], "\n"), 0
	lineOf := func(n ast.Node) int {
		if n.Lines().Len() > 0 && n.Lines().At(0).Start > counted {
			line, counted = line+bytes.Count(data[counted:n.Lines().At(0).Start], []byte("\n")), n.Lines().At(0).Start
		}
		return line
	}
	depth := 0
	_ = ast.Walk(goldmark.New(extensionsFor(body)).Parser().Parse(markdowntext.NewReader(data)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if n.Kind() == ast.KindList && entering {
			depth++
		} else if n.Kind() == ast.KindList {
			depth--
		}
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.Heading:
			blocks = append(blocks, item.Block{Level: n.Level, Text: oneLine(inlineText(n, data)), Line: lineOf(n)})
		case *ast.Paragraph, *ast.TextBlock:
			b := item.Block{Depth: depth, Text: strings.TrimSpace(inlineText(n, data)), Line: lineOf(n)}
			if bold, ok := n.FirstChild().(*ast.Emphasis); ok && bold.Level == 2 {
				b.Lead = oneLine(inlineText(bold, data))
			}
			if depth > 0 && n.PreviousSibling() != nil { // it says more of its item
				b.Depth++
			}
			if b.Text == b.Lead && depth == 0 && english.SectionOf(b.Text) != english.NoSection {
				b.Level = 7
			}
			if b.Text != "" {
				blocks = append(blocks, b)
			}
		case *markdownast.TableHeader, *markdownast.TableRow:
			blocks = appendMarkdownRow(blocks, n, data, lineOf(n.FirstChild()))
		default:
			return ast.WalkContinue, nil
		}
		return ast.WalkSkipChildren, nil
	})
	return blocks
}

func appendMarkdownRow(blocks []item.Block, row ast.Node, data []byte, line int) []item.Block {
	var cells []item.Cell
	for cell, heading := row.FirstChild(), row.Parent().FirstChild().FirstChild(); cell != nil && heading != nil; cell, heading = cell.NextSibling(), heading.NextSibling() {
		if words := oneLine(inlineText(cell, data)); words != "" {
			cells = append(cells, item.Cell{Heading: oneLine(inlineText(heading, data)), Text: words})
		}
	}
	if label, ok := asLabel(cells); ok && (row.Kind() != markdownast.KindTableHeader || english.SectionOf(cells[0].Text) == english.StatusSection) {
		return append(blocks, item.Block{Text: label, Line: line})
	}
	if cells == nil || row.Kind() == markdownast.KindTableHeader {
		return blocks
	}
	return append(blocks, item.Block{Cells: cells, Line: line})
}

// asLabel reads a row such as "Status | Accepted".
func asLabel(cells []item.Cell) (string, bool) {
	if len(cells) != 2 || english.SectionOf(cells[0].Text) == english.NoSection {
		return "", false
	}
	return strings.TrimSuffix(cells[0].Text, ":") + ": " + cells[1].Text, true
}

func inlineText(parent ast.Node, data []byte) string {
	var words strings.Builder
	_ = ast.Walk(parent, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch n := n.(type) {
		case *markdownast.Strikethrough, *ast.Image:
			return ast.WalkSkipChildren, nil
		case *ast.AutoLink:
			if entering {
				words.Write(n.Label(data))
			}
		case *ast.Text:
			if entering {
				if words.Write(util.UnescapePunctuations(n.Value(data))); n.SoftLineBreak() || n.HardLineBreak() {
					words.WriteByte('\n')
				}
			}
		}
		return ast.WalkContinue, nil
	})
	return html.UnescapeString(words.String())
}

var outlineMarks = sync.OnceValue(func() (m struct{ heading, item *regexp.Regexp }) {
	m.heading = regexp.MustCompile(`^(#{1,6}|={1,6}|\*{1,6}) +(.*?)[ =#]*$`)
	m.item = regexp.MustCompile(`^(\s*)(?:[-*+•.]|#\.|\d{1,2}[.)]) +(.*)`)
	return m
})

// linesOutline reads plain text and its kin, where a heading is underlined, has marks before it, or is a section's name alone.
func linesOutline(source string, starsHead bool) (blocks []item.Block) {
	var underlines []byte
	open := false // the last block may go on
	lines := strings.Split(source, "\n")
	for i, line := range lines {
		bare := strings.TrimSpace(line)
		b := item.Block{Text: strings.Trim(strings.ReplaceAll(bare, "**", ""), ":"), Line: i + 1}
		heading, listed := outlineMarks().heading.FindStringSubmatch(line), outlineMarks().item.FindStringSubmatch(line)
		switch isRule := len(bare) > 2 && strings.ContainsAny(bare[:1], "=-~^*#") && strings.Trim(bare, bare[:1]) == ""; {
		case isRule && open:
			if !slices.Contains(underlines, bare[0]) {
				underlines = append(underlines, bare[0])
			}
			blocks[len(blocks)-1].Level, open = 1+slices.Index(underlines, bare[0]), false
			continue
		case bare == "" || isRule:
			open = false
			continue
		case heading != nil && (starsHead || line[0] != '*'):
			b.Level, b.Text = len(heading[1]), heading[2]
		case english.SectionOf(bare) != english.NoSection && !open && !strings.ContainsAny(bare, ":-*•"):
			b.Level = 6
		case listed != nil:
			b.Depth, b.Text = 1+len(listed[1])/2, strings.ReplaceAll(listed[2], "**", "")
		case open:
			blocks[len(blocks)-1].Text += "\n" + strings.TrimPrefix(strings.ReplaceAll(bare, "**", ""), ":")
			continue
		default:
			b.Text = strings.TrimPrefix(strings.ReplaceAll(bare, "**", ""), ":")
		}
		blocks, open = append(blocks, b), b.Level == 0 || english.SectionOf(bare) != english.NoSection
		if open && b.Level > 0 { // only an underline can go on from it
			open = len(lines) > i+1 && len(strings.TrimSpace(lines[i+1])) > 2 && strings.Trim(lines[i+1], "=-~^*# ") == ""
		}
	}
	return blocks
}

// proseOutline reads back what prose wrote: paragraphs, and rows whose cells have their headings.
func (d document) proseOutline() (blocks []item.Block) {
	line, counted := 1, 0
	for paragraph := range strings.SplitSeq(d.text, "\n\n") {
		b := item.Block{Text: strings.TrimSpace(paragraph)}
		if parts := strings.Split(b.Text, " | "); len(parts) > 1 {
			for _, part := range parts {
				heading, words, labelled := strings.Cut(part, ": ")
				if !labelled {
					heading, words = "", part
				}
				b.Cells = append(b.Cells, item.Cell{Heading: heading, Text: words})
			}
		}
		label, value, _ := strings.Cut(b.Text, "\t")
		labelled, isLabel := asLabel([]item.Cell{{Text: label}, {Text: value}})
		switch n := len(blocks); {
		case b.Cells != nil && n > 0 && blocks[n-1].Cells != nil && blocks[n-1].Cells[0] == b.Cells[0] && !slices.ContainsFunc(blocks[n-1].Cells, func(c item.Cell) bool { return c.Heading == b.Cells[1].Heading }):
			blocks[n-1].Cells = append(blocks[n-1].Cells, b.Cells[1:]...) // a long row goes on
			continue
		case b.Cells != nil:
			b.Text = ""
		case isLabel && value != "" && !strings.Contains(value, "\t") && !d.isSheet:
			b.Text = labelled
		case value != "" || b.Text == "": // a table's headings
			continue
		case d.headings[b.Text] > 0:
			b.Level = d.headings[b.Text]
		case english.SectionOf(b.Text) != english.NoSection:
			b.Level = 7
		}
		longest := b.Text
		for _, c := range b.Cells {
			if len(c.Text) > len(longest) {
				longest = c.Text
			}
		}
		const nearby = 4 << 10 // so that a text which is not there costs little
		if at := strings.Index(d.source[counted:min(counted+nearby, len(d.source))], longest); at >= 0 {
			line, counted = line+strings.Count(d.source[counted:counted+at], "\n"), counted+at
			b.Line = line
		}
		blocks = append(blocks, b)
	}
	return blocks
}
