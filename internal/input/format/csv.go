package format

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// readCSV reads a sheet with any usual separator. Its numbers and dates are respelled,
// so that it reads the same whatever country it was saved in.
func readCSV(data []byte, charset string) (document, error) {
	source, err := readText(data, charset)
	if err != nil {
		return document{}, err
	}
	body, separator := source.text, rune(0)
	if line, rest, _ := strings.Cut(body, "\n"); len(strings.Trim(line, `"`)) == len("sep=;") && strings.EqualFold(strings.Trim(line, `"`)[:4], "sep=") {
		body, separator = rest, rune(strings.Trim(line, `"`)[4]) // Excel's hint
	}
	separator = cmp.Or(separator, separatorOf(body))
	rows, err := splitRows(body, separator, mostRows)
	if err != nil {
		return document{}, err
	}
	doubts := respell(rows, separator)
	var s sheetText
	s.openTable(true)
	for _, row := range rows {
		if err := s.add(row); err != nil {
			return document{}, err
		}
	}
	d, err := s.document()
	d.source, d.isSheet = source.text, true
	if d.warn(source.warnings...); isCutInQuotes(body, rows) {
		d.warn(fault.Failed("may be truncated: a quotation mark is not closed", checkOriginal))
	}
	d.warn(doubts...)
	return d, err
}

// splitRows gives a nil row for each run of empty ones.
func splitRows(body string, separator rune, most int) (rows [][]string, err error) {
	r := csv.NewReader(strings.NewReader(body))
	r.Comma, r.LazyQuotes, r.FieldsPerRecord, r.TrimLeadingSpace = separator, true, -1, separator != '\t'
	for line := range strings.Lines(body) { // a row takes many times its size once it is split
		if len(line) > mostCells && strings.Count(line, string(separator)) > mostCells {
			return nil, errManyRows
		}
	}
	for filled, cells, end := 0, 0, int64(0); ; end = r.InputOffset() {
		row, err := r.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, fault.Failed(fmt.Sprintf("cannot be read as a sheet (%.120s)", oneLine(err.Error())), "save it as CSV again")
		}
		for i := range row {
			row[i] = oneLine(row[i])
		}
		for len(row) > 0 && row[len(row)-1] == "" {
			row = row[:len(row)-1]
		}
		if (len(row) == 0 || body[end] == '\n') && len(rows) > 0 && rows[len(rows)-1] != nil {
			rows = append(rows, nil)
		}
		if len(row) > 0 {
			rows, filled, cells = append(rows, slices.Clone(row)), filled+1, cells+len(row)
		}
		if filled > most || cells > mostCells {
			return rows, errManyRows
		}
	}
}

// separatorOf returns the one that cuts most of the first rows alike. The comma is
// tried last, because beside another separator it is a decimal mark.
func separatorOf(body string) rune {
	const sampleRows, sampleBytes = 200, 256 << 10
	best, bestScore := ',', 0
	for _, separator := range "\t;|," {
		rows, _ := splitRows(body[:min(len(body), sampleBytes)], separator, sampleRows) // the rest is not needed
		score := 0
		for _, row := range rows {
			if len(row) > 1 {
				score++
			}
			if slices.ContainsFunc(row, func(cell string) bool { return strings.Contains(cell, `","`) || strings.Contains(cell, `";"`) }) {
				score-- // which a wrong separator leaves behind
			}
		}
		if 4*score > 5*bestScore {
			best, bestScore = separator, score
		}
	}
	return best
}

func isCutInQuotes(body string, rows [][]string) bool {
	if len(rows) == 0 || len(rows[len(rows)-1]) == 0 || strings.Count(body, `"`)%2 == 0 {
		return false
	}
	last := rows[len(rows)-1]
	return oneLine(body[strings.LastIndexByte(body, '"')+1:]) == last[len(last)-1]
}
