package recording

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/pulse"
)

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
