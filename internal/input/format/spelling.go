package format

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Countries spell numbers and dates in ways that can be mistaken for each other. One
// value may not show which way is meant, but others in its column or its file usually do.

var (
	cellNumber = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([-+−(]?\p{Sc}? ?[-+−]?)(\d{1,3}(?:[ .,'’]\d{3})+|\d+)([.,]\d+)?(?: ?(%|\p{Sc})|( \p{L}{1,6}))?(\)?)$`)
	})
	cellDate = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d{1,2}|\d{4})([-/.]) ?(\d{1,2})[-/.] ?(\d{4}|\d{1,2})((?:,? |T)\d.*)?$`)
	})
)

// A spelling is the evidence for each way in some cells.
type spelling struct{ decimalPoint, decimalComma, dayFirst, monthFirst bool }

func (s *spelling) note(cell string) {
	if n, ok := numberIn(cell); ok {
		mark := n.decimalMark()
		s.decimalPoint, s.decimalComma = s.decimalPoint || mark == '.', s.decimalComma || mark == ','
	} else if d, ok := dateIn(cell); ok {
		s.noteDate(d)
	}
}

func (s *spelling) noteDate(d writtenDate) {
	if !d.yearFirst {
		s.dayFirst, s.monthFirst = s.dayFirst || d.first > 12 || d.dotted && d.second <= 12, s.monthFirst || d.second > 12
	}
}

// or fills in from another what s does not show.
func (s spelling) or(other spelling) spelling {
	if !s.decimalPoint && !s.decimalComma {
		s.decimalPoint, s.decimalComma = other.decimalPoint, other.decimalComma
	}
	if !s.dayFirst && !s.monthFirst {
		s.dayFirst, s.monthFirst = other.dayFirst, other.monthFirst
	}
	return s
}

// respell writes numbers with a decimal point and no grouping, and dates with the year first.
// It leaves those that are ambiguous as they are, and returns a warning for each kind.
func respell(rows [][]string, separator rune) (doubts []error) {
	var file spelling
	var columns []spelling
	for _, row := range rows {
		for i, cell := range row {
			if i == len(columns) {
				columns = append(columns, spelling{})
			}
			columns[i].note(cell)
		}
	}
	for _, c := range columns {
		file = spelling{file.decimalPoint || c.decimalPoint, file.decimalComma || c.decimalComma, file.dayFirst || c.dayFirst, file.monthFirst || c.monthFirst}
	}
	file = file.or(spelling{decimalPoint: separator == ','})
	var number, date string
	for _, row := range rows {
		for i, cell := range row {
			var certain bool
			if n, ok := numberIn(cell); ok {
				if row[i], certain = n.spelled(columns[i].or(file)); !certain {
					row[i], number = cell, cmp.Or(number, cell)
				}
			} else if d, ok := dateIn(cell); ok {
				if row[i], certain = d.spelled(columns[i].or(file)); !certain {
					row[i], date = cell, cmp.Or(date, cell)
				}
			}
		}
	}
	if number != "" {
		doubts = append(doubts, fault.Failed(fmt.Sprintf("the number %q is ambiguous: its mark could be decimal or group thousands", number), "it was kept as written; save numbers without grouping"))
	}
	if date != "" {
		doubts = append(doubts, fault.Failed(fmt.Sprintf("the date %q is ambiguous: either the day or the month could be first", date), "it was kept as written; save dates like 2024-02-01"))
	}
	return doubts
}

type writtenNumber struct{ before, whole, fraction, after string }

func numberIn(cell string) (writtenNumber, bool) {
	if len(cell) > longestHeading || !strings.ContainsAny(cell, ".,%'’ ") || !strings.ContainsAny(cell, "0123456789") {
		return writtenNumber{}, false
	}
	m := cellNumber().FindStringSubmatch(cell)
	if m == nil || m[3] == "" && strings.Count(m[2], ".") == 3 && m[1]+m[4] == "" { // a network address
		return writtenNumber{}, false
	}
	n := writtenNumber{strings.ReplaceAll(m[1], " ", ""), m[2], m[3], m[4] + m[5] + m[6]}
	if n.fraction == "" && strings.HasPrefix(n.whole, "0") && len(n.whole) == len("0.125") && strings.ContainsAny(n.whole[1:2], ".,") {
		n.whole, n.fraction = "0", n.whole[1:]
	}
	return n, (n.whole[0] != '0' || n.whole == "0") && (n.fraction == "" || !strings.Contains(n.whole, n.fraction[:1]))
}

// decimalMark returns the mark that the number shows to be decimal, or 0.
func (n writtenNumber) decimalMark() byte {
	switch {
	case n.fraction != "":
		return n.fraction[0]
	case strings.Count(n.whole, ",") > 1:
		return '.'
	case strings.Count(n.whole, ".") > 1:
		return ','
	}
	return 0
}

func (n writtenNumber) spelled(s spelling) (_ string, certain bool) {
	if at := strings.LastIndexAny(n.whole, ".,"); at >= 0 && n.decimalMark() == 0 {
		if s.decimalPoint == s.decimalComma {
			return "", false
		}
		if (n.whole[at] == '.') == s.decimalPoint {
			n.whole, n.fraction = n.whole[:at], n.whole[at:]
		}
	}
	digits := strings.NewReplacer(" ", "", ".", "", ",", "", "'", "", "’", "").Replace(n.whole)
	return n.before + digits + strings.Replace(n.fraction, ",", ".", 1) + n.after, true
}

type writtenDate struct {
	first, second, year int
	yearFirst, dotted   bool // with the year first, the month is next
	clock               string
}

func dateIn(cell string) (d writtenDate, ok bool) {
	if len(cell) < len("1/2/24") || len(cell) > longestHeading || !strings.ContainsAny(cell, "0123456789") {
		return d, false
	}
	m := cellDate().FindStringSubmatch(cell)
	if m == nil {
		return namedDateIn(cell)
	}
	number := func(i int) int { n, _ := strconv.Atoi(m[i]); return n }
	d = writtenDate{first: number(1), second: number(3), year: number(4), dotted: m[2] == ".", clock: strings.TrimLeft(m[5], ", T")}
	switch {
	case len(m[1]) == 4:
		d.year, d.first, d.second, d.yearFirst = d.first, d.second, d.year, true
	case len(m[4]) == 1, len(m[4]) == 2 && d.dotted && len(m[1])+len(m[3]) < 4: // a version
		return d, false
	case len(m[4]) == 2:
		t, _ := time.Parse("06", m[4])
		d.year = t.Year()
	}
	return d, min(d.first, d.second) >= 1 && min(d.first, d.second) <= 12 && max(d.first, d.second) <= 31 && (!d.yearFirst || d.first <= 12)
}

func namedDateIn(cell string) (writtenDate, bool) {
	if len(cell) <= len("30 September, 2024") {
		plain := strings.Join(strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune(" ,.-/", r) }), " ")
		for _, layout := range [...]string{"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06"} {
			if t, err := time.Parse(layout, plain); err == nil {
				return writtenDate{first: int(t.Month()), second: t.Day(), year: t.Year(), yearFirst: true}, true
			}
		}
	}
	return writtenDate{}, false
}

// monthAndDay reports false if either could be first.
func (d writtenDate) monthAndDay(s spelling) (month, day int, certain bool) {
	switch {
	case d.yearFirst, d.second > 12, d.first == d.second:
		return d.first, d.second, true
	case d.first > 12, s.dayFirst && !s.monthFirst:
		return d.second, d.first, true
	}
	return d.first, d.second, s.monthFirst && !s.dayFirst
}

func (d writtenDate) spelled(s spelling) (_ string, certain bool) {
	month, day, certain := d.monthAndDay(s)
	return strings.TrimSpace(fmt.Sprintf("%04d-%02d-%02d %s", d.year, month, day, d.clock)), certain
}
