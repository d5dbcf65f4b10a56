package recording

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

const (
	exportRemedy    = "export the RR intervals, one for each beat, in seconds or milliseconds"
	fewestIntervals = 3
)

// Causes here follow the file's name.
func notRecording(why string) error {
	return fault.Invalid("is not a recording of heartbeats: "+why, exportRemedy)
}

func parse(content string) ([]float64, error) {
	if strings.Contains(content, "\x00") {
		return nil, notRecording("it is not text")
	}
	lines := polarSection(linesOf(content))
	if len(lines) == 0 {
		return nil, notRecording("it is empty")
	}
	lines = unfolded(lines)
	separator := separatorOf(lines)
	if separator == ',' && hasDecimalCommas(lines) {
		separator = wholeLine
	}
	t := tableOf(lines, separator)
	if len(t.rows) < fewestIntervals {
		return nil, notRecording(fmt.Sprintf("fewer than %d of its lines are rows of numbers", fewestIntervals))
	}
	c, err := t.intervalColumn()
	if err != nil {
		return nil, err
	}
	return t.intervals(c)
}

// polarSection returns the lines under [HRData] if this is a Polar .hrm file.
func polarSection(lines []line) []line {
	start := slices.IndexFunc(lines, func(l line) bool { return strings.EqualFold(strings.Trim(l.text, " \t\",;"), "[HRData]") })
	if start < 0 {
		return lines
	}
	lines = lines[start+1:]
	if end := slices.IndexFunc(lines, func(l line) bool { return strings.HasPrefix(l.text, "[") }); end >= 0 {
		return lines[:end]
	}
	return lines
}

// unfolded turns a list of values on the last and only line of numbers into a column.
func unfolded(lines []line) []line {
	const fewestInList = 10
	last := lines[len(lines)-1]
	separator := separatorOf([]line{last})
	cells := split(last.text, separator)
	if len(lines) > 2 || len(cells) < fewestInList || len(tableOf(slices.Clone(lines), separator).rows) != 1 {
		return lines
	}
	lines = make([]line, 0, len(cells))
	for _, cell := range cells {
		lines = append(lines, line{last.number, cell})
	}
	return lines
}

// hasDecimalCommas tells "0,812" and "812,5" from two columns such as "17,812"
// and "812,74": in those, the first keeps rising or the second is its heart rate.
func hasDecimalCommas(lines []line) bool {
	t := tableOf(slices.Clone(lines), ',')
	var pairs, rates int
	for _, l := range t.rows {
		r := t.cells(l)
		if math.IsNaN(number(r.cell(0))) {
			continue
		}
		if len(r) > 2 || math.IsNaN(number(strings.Join(r, ","))) {
			return false
		}
		pairs++
		if math.Abs(number(r.cell(0))*number(r.cell(1))/60_000-1) < 0.15 {
			rates++
		}
	}
	first := t.columns(1)[0]
	wholeSeconds, wholeMilliseconds := first.median < 2, first.scale == 1 && !first.rises()
	return pairs > 0 && 10*rates < 8*pairs && (wholeSeconds || wholeMilliseconds)
}

// intervals reads a column whole. A damaged line is refused rather than passed
// over, since its neighbours would then seem to be successive beats.
func (t table) intervals(c column) ([]float64, error) {
	intervals := make([]float64, 0, len(c.values))
	var damaged *line
	for i, l := range t.rows {
		cell := t.cells(l).cell(c.index)
		value := number(cell)
		switch {
		case cell == "": // a row about something other than a beat
		case math.IsNaN(value) || value < 0:
			if damaged == nil {
				damaged = &t.rows[i]
			}
		case damaged != nil: // words after the last beat are only a footer
			return nil, fault.Invalid(fmt.Sprintf("has %q on line %d, where an interval should be", display.Short(t.cells(*damaged).cell(c.index), 40), damaged.number), "correct or remove that line")
		case c.scale == 1 && value < 3 && strings.IndexAny(cell, ".,") == 1 && len(cell) == len("1,024"):
			intervals = append(intervals, math.Round(value*1000)) // among milliseconds, the mark groups thousands
		default:
			intervals = append(intervals, math.Round(value*c.scale*1e6)/1e6)
		}
	}
	return intervals, nil
}
