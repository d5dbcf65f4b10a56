package format

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A table says where the cells of some prose are. A row under headings reads
// "Vendor: Paybridge | Fee: 3.6%", so that a rule or a judge can take it alone.
type table struct {
	rows  []tableRow
	sheet bool
}

type tableRow struct {
	cells    []tableCell // those that have text
	marked   bool        // as headings, by its document
	afterGap bool        // an empty row comes before it
}

type tableCell struct {
	column, columns int
	start, end      int
	figure, year    bool
}

const (
	longestHeading = 80
	// longestRow is where a row goes on in a new line, so that no sentence is cut between a heading and its value.
	longestRow = 400
	// rowsCompared is how far down a row is compared with those that it might head.
	rowsCompared = 20
)

func (t *table) lastRow() *tableRow {
	if len(t.rows) == 0 {
		return nil
	}
	return &t.rows[len(t.rows)-1]
}

func (t *table) addRow() {
	if last := t.lastRow(); last != nil && len(last.cells) == 0 {
		*last = tableRow{afterGap: true}
	} else {
		t.rows = append(t.rows, tableRow{})
	}
}

// add records a cell that ends where written does, if it has any text.
func (r *tableRow) add(c tableCell, written string) {
	words := strings.TrimLeft(written[c.start:], " \t\n")
	if c.start, c.end = len(written)-len(words), len(written); words != "" {
		c.figure = isFigure(words)
		c.year = len(words) == 4 && text.DigitRunEnd(words, 0) == 4 && words >= "1990" && words <= "2100"
		r.cells = append(r.cells, c)
	}
}

// isFigure reports an amount or a date, with no more letters than a unit has.
func isFigure(cell string) bool {
	if len(cell) > longestHeading || !strings.ContainsAny(cell, "0123456789") {
		return false
	}
	letters := 0
	for i, r := range cell {
		if unicode.IsLetter(r) {
			if letters++; i == 0 || letters > 3 {
				return false
			}
		}
	}
	return true
}

func (r tableRow) at(column int) (tableCell, bool) {
	i, found := slices.BinarySearchFunc(r.cells, column, func(c tableCell, column int) int { return c.column - column })
	if !found && i > 0 && column < r.cells[i-1].column+r.cells[i-1].columns {
		i, found = i-1, true
	}
	if !found {
		return tableCell{}, false
	}
	return r.cells[i], true
}

// mayHead reports whether a row is words, or words and a run of years.
func (r tableRow) mayHead() bool {
	years := 0
	for _, c := range r.cells {
		if c.year {
			years++
		} else if c.figure {
			return false
		}
	}
	return len(r.cells) > 1 && (years != 1 || len(r.cells) > 2)
}

// namesFiguresOf reports whether r has a word in a column where another row has a figure.
func (r tableRow) namesFiguresOf(other tableRow) bool {
	return slices.ContainsFunc(other.cells, func(c tableCell) bool {
		above, found := r.at(c.column)
		return c.figure && found && (!above.figure || above.year && !c.year)
	})
}

// opensTable reports whether row i is the headings of the rows below, and no title or note above those.
func (t *table) opensTable(i int) bool {
	row, below := t.rows[i], t.rows[i+1:min(i+1+rowsCompared, len(t.rows))]
	below = slices.DeleteFunc(slices.Clone(below), func(r tableRow) bool { return len(r.cells) < 2 })
	switch {
	case len(below) == 0 || !row.mayHead():
		return false
	case below[0].mayHead() && len(below[0].cells) > len(row.cells)+1:
		return false
	case t.sheet:
		return !slices.ContainsFunc(below, func(r tableRow) bool { return r.mayHead() && len(r.cells) > 2*len(row.cells) })
	case len(row.cells) == 2: // which is more often labels beside their values
		return !slices.ContainsFunc(below, func(r tableRow) bool { return !row.namesFiguresOf(r) })
	}
	return row.namesFiguresOf(below[0]) || len(below[0].cells) == len(row.cells)
}

// label appends the insertions that give each cell its heading.
func (t *table) label(insertions []insertion, written string) []insertion {
	var headings []tableRow // more than one, if they are stacked
	var last tableRow       // of values
	for i, row := range t.rows {
		follows := i > 0 && len(t.rows[i-1].cells) > 1 && !row.afterGap
		switch {
		case len(row.cells) == 0:
		case row.marked && follows && t.rows[i-1].marked && len(headings) == 1:
			headings = append(headings, row)
		case row.marked && len(row.cells) > 1,
			headings == nil && (!follows || len(row.cells) > len(t.rows[i-1].cells)) && t.opensTable(i),
			headings != nil && !follows && row.namesFiguresOf(last) && t.opensTable(i):
			headings, last = []tableRow{row}, tableRow{}
		case headings != nil && len(row.cells) > 1:
			insertions, last = row.label(insertions, headings, written), row
		}
	}
	return insertions
}

func (r tableRow) label(insertions []insertion, headings []tableRow, written string) []insertion {
	length, first := 0, ""
	for i, c := range r.cells {
		var names []string
		for _, row := range headings {
			if h, found := row.at(c.column); found {
				names = append(names, strings.TrimRight(oneLine(written[h.start:min(h.end, h.start+4*longestHeading)]), ":?.*"))
			}
		}
		in := insertion{at: c.start}
		if name := display.Short(strings.Join(names, " "), longestHeading); name != "" {
			in.text = name + ": "
		}
		size := len(in.text) + c.end - c.start
		switch {
		case i == 0 && size <= 2*longestHeading:
			first = in.text + written[c.start:c.end] + " | "
		case i == 0 || written[c.start-1] != '\t':
		case length+size > longestRow:
			in, length = insertion{c.start - 1, 1, "\n\n" + first + in.text}, len(first)
		default:
			in = insertion{c.start - 1, 1, " | " + in.text}
		}
		insertions, length = append(insertions, in), length+size+len(" | ")
	}
	return insertions
}
