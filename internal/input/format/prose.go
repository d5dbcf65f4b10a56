package format

import (
	"cmp"
	"slices"
	"strings"
)

// prose gathers the text of a document, and remembers where its rows and cells are.
type prose struct {
	out       strings.Builder
	gap       string // owed before the next words
	atRow     bool   // the next words open a list item or a row
	rowBreaks []int  // offsets of the single line breaks before those

	tables  []*table
	nesting int // of open tables. One inside another is only the text of a cell
	cell    *tableCell
	column  int // of the next cell

	levels map[string]int // of headings
}

// markHeading notes that what has been written since an offset is a heading.
func (p *prose) markHeading(start, level int) {
	if p.levels == nil {
		p.levels = map[string]int{}
	}
	p.levels[strings.TrimSpace(p.out.String()[start:])] = level
}

func (p *prose) write(words string) {
	if p.out.Len() == 0 {
		words, p.gap = strings.TrimLeft(words, " "), ""
	}
	if p.atRow && p.gap == "\n" {
		p.rowBreaks = append(p.rowBreaks, p.out.Len())
	}
	p.out.WriteString(p.gap)
	p.out.WriteString(words)
	p.gap, p.atRow = "", false
}

// part leaves a gap before the next words, unless one is already owed.
func (p *prose) part(gap string) { p.gap = cmp.Or(p.gap, gap) }

func (p *prose) endParagraph() {
	if p.cell != nil {
		p.part(" ")
	} else {
		p.gap = "\n\n"
	}
}

func (p *prose) paragraph(words string) {
	p.endParagraph()
	if words = strings.TrimSpace(words); words != "" {
		p.write(words)
		p.endParagraph()
	}
}

// openTable starts a table. A sheet's is taken to have headings, even if nothing marks them.
func (p *prose) openTable(sheet bool) {
	if p.nesting++; p.nesting == 1 {
		p.tables = append(p.tables, &table{sheet: sheet})
	}
}

func (p *prose) closeTable() {
	if p.nesting = max(p.nesting-1, 0); p.nesting == 0 {
		p.cell = nil
	}
	p.endParagraph()
}

// row returns the open row of the outermost table, or nil.
func (p *prose) row() *tableRow {
	if p.nesting != 1 {
		return nil
	}
	return p.tables[len(p.tables)-1].lastRow()
}

func (p *prose) openRow() {
	if p.nesting == 1 {
		p.tables[len(p.tables)-1].addRow()
		p.column = 0
	}
}

func (p *prose) closeRow() {
	if p.nesting > 1 {
		p.part(" ")
	} else {
		p.gap, p.atRow = "\n", true
	}
}

func (p *prose) openCell() {
	if p.row() != nil {
		p.cell = &tableCell{column: p.column, columns: 1, start: p.out.Len()}
	}
}

func (p *prose) closeCell() {
	row := p.row()
	if row == nil || p.cell == nil {
		p.part(" ")
		return
	}
	row.add(*p.cell, p.out.String())
	if p.column, p.cell = p.cell.column+p.cell.columns, nil; !strings.HasPrefix(p.gap, "\n") {
		p.gap = "\t"
	}
}

// writeRow adds a row of plain cells to the open table.
func (p *prose) writeRow(cells []string) {
	p.openRow()
	for column, words := range cells {
		if words = oneLine(words); words != "" {
			p.column = column
			p.openCell()
			p.write(words)
			p.closeCell()
		}
	}
	p.closeRow()
}

// An insertion puts text in at an offset, in place of some bytes.
type insertion struct {
	at, replaces int
	text         string
}

// document gives each cell its heading, and puts a blank line before each row and list
// item, which would otherwise be taken for the wrapped rest of the sentence before it.
func (p *prose) document() (document, error) {
	written := p.out.String()
	insertions := make([]insertion, 0, len(p.rowBreaks))
	for _, at := range p.rowBreaks {
		insertions = append(insertions, insertion{at: at, text: "\n"})
	}
	for _, t := range p.tables {
		insertions = t.label(insertions, written)
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return a.at - b.at })
	var out strings.Builder
	done := 0
	for _, in := range insertions {
		out.WriteString(written[done:max(in.at, done)])
		out.WriteString(in.text)
		if done = max(in.at+in.replaces, done); out.Len() > maxBytes {
			return document{}, errUnpacked
		}
	}
	if out.Len()+len(written)-done > maxBytes {
		return document{}, errUnpacked
	}
	return document{text: clean(out.String() + written[done:]), tight: clean(strings.ReplaceAll(written, "\t", " ")), headings: p.levels}, nil
}
