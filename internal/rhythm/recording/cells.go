package recording

import (
	"encoding/csv"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	sampledLines = 200
	widestRow    = 64
)

type line struct {
	number int
	text   string
}

// linesOf leaves out lines with neither letters nor digits.
func linesOf(text string) []line {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	// Growing would take twice the room. A line that is kept has two bytes at least.
	lines := make([]line, 0, min(strings.Count(text, "\n"), len(text)/2)+1)
	number := 0
	for s := range strings.SplitSeq(text, "\n") {
		number++
		if strings.ContainsFunc(s, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			lines = append(lines, line{number, s})
		}
	}
	return lines
}

// separatorOf returns the separator on most lines. The comma comes late,
// because beside another separator it is a decimal mark.
func separatorOf(lines []line) rune {
	sample := lines[len(lines)/2:]
	sample = sample[:min(len(sample), sampledLines)]
	mostly := func(has func(string) bool) bool {
		count := 0
		for _, l := range sample {
			if has(l.text) {
				count++
			}
		}
		return 2*count > len(sample)
	}
	for _, separator := range ";\t|" {
		if mostly(func(s string) bool { return strings.ContainsRune(s, separator) }) {
			return separator
		}
	}
	spaced := mostly(func(s string) bool {
		fields := strings.Fields(s)
		return len(fields) > 1 && !slices.ContainsFunc(fields, func(f string) bool { return math.IsNaN(number(f)) })
	})
	if !spaced && mostly(func(s string) bool { return strings.Contains(s, ",") }) {
		return ','
	}
	if mostly(func(s string) bool { return !math.IsNaN(number(s)) }) {
		return wholeLine
	}
	return ' '
}

// wholeLine is the separator of a file with one column.
const wholeLine = '\n'

func split(text string, separator rune) []string {
	var cells []string
	switch {
	case separator == wholeLine:
		cells = []string{text}
	case separator == ' ':
		cells = strings.Fields(text)
	case strings.Contains(text, `"`):
		r := csv.NewReader(strings.NewReader(text))
		r.Comma, r.LazyQuotes, r.TrimLeadingSpace = separator, true, separator != '\t'
		cells, _ = r.Read() // with lazy quotes, any one line can be read
	default:
		cells = strings.Split(text, string(separator))
	}
	for i, cell := range cells {
		cells[i] = strings.Trim(cell, " \t\u00a0\"'")
	}
	return cells
}

// number reads a decimal point or comma, and gives NaN for anything else.
// Where both occur, the first groups thousands, as a space may.
func number(cell string) float64 {
	cell = strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(cell, "ms"), "s"))
	if len(cell) >= len("1 000") && cell[1] == ' ' {
		cell = cell[:1] + cell[2:]
	}
	if cell == "" || !strings.ContainsAny(cell[len(cell)-1:], "0123456789") {
		return math.NaN()
	}
	if comma, point := strings.Index(cell, ","), strings.Index(cell, "."); comma > 0 && point > 0 && max(comma, point)-min(comma, point) == 4 {
		cell = cell[:min(comma, point)] + cell[min(comma, point)+1:]
	}
	value, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if err != nil || math.Abs(value) > 1e20 {
		return math.NaN()
	}
	return value
}
