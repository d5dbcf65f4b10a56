package recording

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// A table is the rows that hold numbers, and the header above them.
type table struct {
	header    []string
	rows      []line // split when they are read, since cells take many times the room
	separator rune
}

type row []string

func (t table) cells(l line) row { return split(l.text, t.separator) }

func (r row) cell(column int) string {
	if column < len(r) {
		return r[column]
	}
	return ""
}

// tableOf starts at the first line shaped like a late row of numbers, which passes over titles.
// It overwrites lines.
func tableOf(lines []line, separator rune) table {
	t := table{separator: separator}
	isNumber := func(cell string) bool { return !math.IsNaN(number(cell)) }
	isWord := func(cell string) bool { return !isNumber(cell) && strings.ContainsFunc(cell, unicode.IsLetter) }
	hasDigit := func(cell string) bool { return strings.ContainsFunc(cell, unicode.IsDigit) }
	var model row
	for _, l := range slices.Backward(lines[:len(lines)*2/3+1]) {
		if model = t.cells(l); slices.ContainsFunc(model, isNumber) {
			break
		}
	}
	// Whatever is asked of the model or the header is asked once, as either may be very wide.
	timed := len(model) > 1 && hasDigit(model.cell(0))
	wordColumns := map[int]bool{}
	for i, cell := range model {
		if isWord(cell) {
			wordColumns[i] = true
		}
	}
	var underHeader, intervalsFirst bool
	for _, l := range lines {
		r := t.cells(l)
		comment := strings.HasPrefix(l.text, "#")
		if t.rows != nil {
			// A word in place of the time marks a total or a note.
			labelled := timed && isWord(r.cell(0)) && !hasDigit(r.cell(0))
			if !comment && !slices.Equal(r, t.header) && (!labelled || intervalsFirst) {
				t.rows = append(t.rows, l)
			}
			continue
		}
		data := !comment && slices.ContainsFunc(r, isNumber)
		for i, cell := range r {
			data = data && (!isWord(cell) || wordColumns[i])
		}
		switch {
		case data, underHeader && strings.IndexFunc(r.cell(0), unicode.IsDigit) == 0: // even a damaged row
			lines[0] = l
			t.rows = lines[:1]
		case len(model) == 1:
			t.header = []string{strings.Join(r, " ")}
		case separator == ' ':
			// Spaces in names or dates put the header out of step with the columns.
			if t.header = withUnitsJoined(r); len(t.header) != len(model) {
				t.header = nil
			}
		case len(r) > 1:
			t.header = r
		default:
			continue
		}
		underHeader = len(t.header) > 1 && slices.ContainsFunc(t.header, func(name string) bool { return kindOf(name) == namesIntervals })
		intervalsFirst = kindOf(row(t.header).cell(0)) == namesIntervals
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
