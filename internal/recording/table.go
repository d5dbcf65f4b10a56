package recording

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// A table is the rows that hold numbers, and the header above them.
type table struct {
	header []string
	rows   []row
}

type row struct {
	line  int
	cells []string
}

func (r row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

// tableOf starts at the first line shaped like a late row of numbers, which passes over titles.
func tableOf(lines []line, separator rune) (t table) {
	isNumber := func(cell string) bool { return !math.IsNaN(number(cell)) }
	isWord := func(cell string) bool { return !isNumber(cell) && strings.ContainsFunc(cell, unicode.IsLetter) }
	hasDigit := func(cell string) bool { return strings.ContainsFunc(cell, unicode.IsDigit) }
	var model row
	for _, l := range slices.Backward(lines[:len(lines)*2/3+1]) {
		if model.cells = split(l.text, separator); slices.ContainsFunc(model.cells, isNumber) {
			break
		}
	}
	for _, l := range lines {
		r := row{l.number, split(l.text, separator)}
		comment := strings.HasPrefix(l.text, "#")
		if t.rows != nil {
			// A word in place of the time marks a total or a note.
			labelled := len(model.cells) > 1 && hasDigit(model.cell(0)) && isWord(r.cell(0)) && !hasDigit(r.cell(0))
			if !comment && !slices.Equal(r.cells, t.header) && (!labelled || kindOf(row{cells: t.header}.cell(0)) == namesIntervals) {
				t.rows = append(t.rows, r)
			}
			continue
		}
		data := !comment && slices.ContainsFunc(r.cells, isNumber)
		for i, cell := range r.cells {
			data = data && (!isWord(cell) || isWord(model.cell(i)))
		}
		underHeader := len(t.header) > 1 && slices.ContainsFunc(t.header, func(name string) bool { return kindOf(name) == namesIntervals })
		switch {
		case data, underHeader && strings.IndexFunc(r.cell(0), unicode.IsDigit) == 0: // even a damaged row
			t.rows = []row{r}
		case len(model.cells) == 1:
			t.header = []string{strings.Join(r.cells, " ")}
		case separator == ' ':
			// Spaces in names or dates put the header out of step with the columns.
			if t.header = withUnitsJoined(r.cells); len(t.header) != len(model.cells) {
				t.header = nil
			}
		case len(r.cells) > 1:
			t.header = r.cells
		}
	}
	return t
}

// withUnitsJoined keeps "RR (ms)" as one name where spaces separate columns.
func withUnitsJoined(words []string) (names []string) {
	for _, word := range words {
		if len(names) > 0 && strings.IndexAny(word, "([") == 0 {
			names[len(names)-1] += " " + word
		} else if word != "#" {
			names = append(names, word)
		}
	}
	return names
}
