package recording

import (
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/pulse"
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

// A kind is what a column's name says of it.
type kind int

const (
	namesNothing kind = iota
	namesIntervals
	namesRate
	namesSummary
	namesSignal
	namesOther
)

func kindOf(name string) kind {
	name = strings.NewReplacer("r-r", "rr", "r_r", "rr").Replace(strings.ToLower(name))
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	has := func(list string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return text.Among(w, list) })
	}
	switch {
	case has("avnn sdnn rmssd pnn meanrr meannn mean avg average"):
		return namesSummary
	case has("rr rri rrs rrms ibi nn nni ppi pp interval intervals rrinterval rrintervals interbeat"):
		return namesIntervals
	case has("hr bpm heartrate rate"):
		return namesRate
	case has("ecg ppg acc mg uv μv"):
		return namesSignal
	case has("hrv"):
		return namesOther
	case len(words) == 0 || has("ms msec milliseconds s sec seconds value values duration beat beats"):
		return namesNothing
	}
	return namesOther
}

type column struct {
	index  int
	kind   kind
	values []float64
	median float64
	scale  float64 // to milliseconds; 0 if the values are not the size of intervals
}

// columns reads the first few, in one pass.
func (t table) columns(width int) []column {
	all := make([]column, width)
	for _, l := range t.rows {
		r := t.cells(l)
		for i, cell := range r[:min(len(r), width)] {
			if value := number(cell); !math.IsNaN(value) {
				all[i].values = append(all[i].values, value)
			}
		}
	}
	for i := range all {
		all[i].index, all[i].kind = i, kindOf(row(t.header).cell(i))
		all[i].measure()
	}
	return all
}

func (c *column) measure() {
	if len(c.values) < fewestIntervals {
		return
	}
	sorted := slices.Clone(c.values)
	slices.Sort(sorted)
	c.median = sorted[len(sorted)/2]
	for _, scale := range []float64{1, 1000} {
		if ms := c.median * scale; ms >= pulse.Shortest && ms <= pulse.Longest {
			c.scale = scale
		}
	}
}

// rises reports a column that almost never falls: a clock, a counter or a constant.
func (c column) rises() bool {
	return 50*c.count(func(a, b float64) bool { return b < a }) < len(c.values)
}

func (c column) count(holds func(previous, next float64) bool) (n int) {
	for i := 1; i < len(c.values); i++ {
		if holds(c.values[i-1], c.values[i]) {
			n++
		}
	}
	return n
}

// beatsLike reports whether values are often near the one before, as a heart's
// are. Small whole numbers are flags or counts, never seconds.
func (c column) beatsLike() bool {
	near := c.count(func(a, b float64) bool { return math.Abs(b-a) < a/4 })
	fractions := c.count(func(_, b float64) bool { return b != math.Trunc(b) })
	return 4*near >= len(c.values) && (c.scale == 1 || fractions > 0)
}

// intervalColumn finds the column named as intervals, or else the only one that looks like them.
func (t table) intervalColumn() (column, error) {
	width := min(max(len(t.cells(t.rows[0])), len(t.cells(t.rows[len(t.rows)/2])), len(t.header)), widestRow)
	var named, likely []column
	var rates, summaries, misfit bool
	for _, c := range t.columns(width) {
		summaries = summaries || c.kind == namesSummary && width > 1
		rates = rates || c.kind == namesRate || width <= 2 && c.median >= 30 && c.median <= 220 && !c.rises()
		switch {
		case c.scale == 0:
			misfit = misfit || c.kind == namesIntervals
		case c.kind == namesIntervals:
			named = append(named, c)
		case c.kind == namesSignal || !c.beatsLike():
		case c.kind != namesNothing && width > 1: // named as something else; over one column, the words may be a title
		case width == 1 && c.count(func(a, b float64) bool { return b > a }) < len(c.values)-1, !c.rises():
			likely = append(likely, c)
		}
	}
	if len(named) > 0 || summaries || misfit {
		likely = named
	}
	switch {
	case len(likely) == 1:
		return likely[0], nil
	case len(likely) > 1:
		return column{}, fault.Invalid(fmt.Sprintf("is ambiguous: columns %d and %d could both be the intervals", likely[0].index+1, likely[1].index+1), "name only one of them RR in a header line")
	case summaries:
		return column{}, notRecording("it holds summary figures, not single beats")
	case rates:
		return column{}, notRecording("it seems to hold heart rates, from which variability cannot be worked out")
	}
	return column{}, fault.Invalid(fmt.Sprintf("is not a recording of heartbeats: no column can be told to hold intervals of %d to %d ms", pulse.Shortest, pulse.Longest), "if one does, name it RR in a header line")
}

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
	if len(t.header) == 2 && kindOf(t.header[0]) == namesIntervals && kindOf(t.header[1]) != namesNothing {
		return false // two names, so two columns
	}
	var pairs, rates int
	if second := t.columns(2)[1]; second.rises() && 2*second.count(func(a, b float64) bool { return b > a }) > max(len(t.rows), 20) {
		return false // the second is a clock
	}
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
