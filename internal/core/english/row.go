package english

import (
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A cell is one value of a table's row, with its column's heading. Readers write a row as "Vendor: Paybridge | Fee: 3.6%".
type cell struct{ heading, value string }

// cellsOf returns nil for a sentence that is no such row.
func cellsOf(s Sentence) (cells []cell) {
	if !has(s.text, '|', " | ") {
		return nil
	}
	headed := false
	for written := range strings.SplitSeq(s.text, " | ") {
		heading, value, found := strings.Cut(written, ": ")
		if !found {
			heading, value = "", written
		}
		cells, headed = append(cells, cell{heading, value}), headed || found
	}
	if !headed {
		return nil
	}
	return cells
}

func sentenceOf(words string) Sentence { return Sentence{words, Tokens(words)} }

// statements returns what a row says: its values alone, and the same with their headings. A cell that says no states nothing.
func statements(cells []cell) []Sentence {
	var values, headed []string
	for _, c := range cells {
		switch word := strings.ToLower(strings.Trim(c.value, " .")); {
		case text.Among(word, "no n false none n/a na 0 - – — ✗"):
		case text.Among(word, "yes y true x ✓"):
			values = append(values, c.heading)
		default:
			values, headed = append(values, c.value), append(headed, strings.TrimPrefix(c.heading+": "+c.value, ": "))
		}
	}
	return []Sentence{sentenceOf(strings.Join(values, " | ")), sentenceOf(strings.Join(headed, " | "))}
}

// measured returns the value with the unit that its heading gives in brackets, and the heading without that.
func (c cell) measured() cell {
	heading, unit, _ := strings.Cut(strings.NewReplacer("[", "(", " %", " (%").Replace(c.heading), "(")
	unit = strings.TrimPrefix(strings.Trim(unit, " )]"), "in ")
	if bare := Quantities(c.value); len(bare) == 1 && bare[0].Unit == "" && bare[0].End == len(c.value) {
		if with := Quantities(c.value + " " + unit); len(with) == 1 && with[0].End > len(c.value) {
			c.value += " " + unit
		}
	}
	if strings.TrimSpace(heading) != "" && len(Quantities("1 "+unit)) == 1 && Quantities("1 " + unit)[0].End > 1 {
		c.heading = strings.TrimSpace(heading)
	}
	return c
}

// levelsInRow returns what a row gives the subject: the cells under a heading that names it or, if a cell names it, the figures beside that.
func (c comparison) levelsInRow(cells []cell, subject []Slot, title string) (levels []level) {
	var labels []string
	for i := range cells {
		if cells[i] = cells[i].measured(); len(Quantities(cells[i].value)) == 0 {
			labels = append(labels, cells[i].value)
		}
	}
	context := title + " | " + strings.Join(labels, " | ")
	in := func(words string) []level {
		s := sentenceOf(words)
		return c.latest(s, QuantitiesIn(words, s.tokens), subjectSpans(s, subject, context))
	}
	var beside []cell
	label := ""
	for _, cell := range cells {
		heading := sentenceOf(cell.heading)
		switch named := len(subjectSpans(heading, subject, context)) > 0; {
		case len(Quantities(cell.value)) == 0:
			if label == "" && len(subjectSpans(sentenceOf(cell.value), subject, context)) > 0 {
				label = cell.value
			}
		case named:
			levels = append(levels, in(cell.heading+": "+cell.value)...)
		default:
			if levels = append(levels, in(cell.value)...); !namesNoLevel(heading) {
				beside = append(beside, cell)
			}
		}
	}
	if levels == nil && label != "" {
		for _, cell := range valuesAmong(beside) {
			levels = append(levels, in(label+": "+cell.value)...)
		}
	}
	return newest(levels)
}

// namesNoLevel reports a heading for a change, a target or an old value.
func namesNoLevel(heading Sentence) bool {
	for i := range heading.tokens {
		if heading.is(i, norm) || heading.wordIn(i, "change increase decrease growth delta difference variance old previous prior former before was from") {
			return true
		}
	}
	return false
}

// valuesAmong picks the cells that give a row's own subject its value: the last under a time,
// or else the first under a word such as "Amount", or else all, as under the names of plans.
func valuesAmong(cells []cell) []cell {
	headed := func(c cell, by func(Sentence, int) bool) bool {
		heading := sentenceOf(c.heading)
		return len(heading.tokens) > 0 && by(heading, 0)
	}
	for _, c := range slices.Backward(cells) {
		if headed(c, func(s Sentence, i int) bool {
			return s.is(i, timing) || isYear(s.token(i).Word) || s.wordIn(i, "after actual to")
		}) {
			return []cell{c}
		}
	}
	for _, c := range cells {
		if headed(c, func(s Sentence, i int) bool { return s.is(i, measuring) }) {
			return []cell{c}
		}
	}
	return cells
}
