package watch

import (
	"math"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/text"
)

// A comparison fires on a number that belongs to its subject and crosses its bound.
type comparison struct {
	subjects [][]slot // the holder's words, then each cue
	operator string
	bound    text.Quantity
	counts   bool // the subject is things, which are counted and have no unit
}

// parseComparison reads "fee > 2.5%", or says what it lacks.
func parseComparison(arg string) (c comparison, lack string) {
	arg = strings.NewReplacer("≥", ">=", "≤", "<=", "≠", "!=").Replace(arg)
	at := strings.IndexAny(arg, "<>!=")
	if at < 0 {
		return c, "has no comparison sign"
	}
	rest := strings.TrimLeft(arg[at:], "<>!=")
	c.operator = arg[at : len(arg)-len(rest)]
	c.addSubject(arg[:at])
	rest = strings.TrimSpace(rest)
	bounds := text.Quantities(rest)
	switch {
	case !text.Among(c.operator, "< <= > >= !="):
		return c, "compares with " + c.operator + ", which is not understood"
	case len(c.subjects) == 0:
		return c, "does not say what the number belongs to"
	case len(bounds) == 0 || bounds[0].First > 0:
		return c, "has no number after the sign"
	case len(bounds) > 1 || strings.ContainsAny(rest, "<>="):
		return c, "has more than one bound"
	}
	c.bound = bounds[0]
	c.counts = c.bound.Value < 1000 && strings.HasSuffix(strings.TrimSpace(arg[:at]), "s")
	return c, ""
}

func (c *comparison) addSubject(words string) {
	s := sentence{words, text.Tokens(words)}
	var slots []slot
	head := 0 // how many slots stand before a preposition: "cost per lead" is a cost
	for i, t := range s.tokens {
		switch {
		case head == 0 && s.wordIn(i, prepositions):
			head = len(slots)
		case t.Stop, t.Word == "number" && s.wordIn(i+1, "of"):
		case i > 0 && s.wordIn(i, "rate level count") && termWeight(s.tokens[i-1].Term) == 1:
			// An uncommon word says enough by itself: "churn" for "churn rate".
		default:
			slots = append(slots, newSlot(t))
		}
	}
	if len(slots) > 0 {
		c.subjects = append(c.subjects, slices.Concat(slots[head:], slots[:head]))
	}
}

func (c comparison) needs() [][]string {
	var all [][]string
	for _, subject := range c.subjects {
		last := len(subject) - 1
		said := slices.DeleteFunc(slices.Clone(subject[:last]), func(s slot) bool { return text.Among(s.terms[0], periods) })
		all = append(all, combinations(append(said, subject[last]))...)
	}
	return all
}

func (c comparison) fires(cut *cutter) (int, bool) {
	const longestTitle = 1000 // bytes, since it may be read again for each word
	r, title := cut.r, cut.r.item.Title[:min(len(cut.r.item.Title), longestTitle)]
	for _, subject := range c.subjects {
		mayName := func(i int) bool { return r.mayHave(i, subject[len(subject)-1]) }
		naming := func(i int) []span {
			if !mayName(i) {
				return nil
			}
			return subjectSpans(cut.sentence(i), subject, title)
		}
		for i, at := range r.places {
			if !at.mayHaveAmount || i > 0 && !mayName(i) && !mayName(i-1) || !slices.ContainsFunc(cut.amounts(i), c.mayBeCrossedBy) {
				continue
			}
			spans := naming(i)
			if len(spans) == 0 && (i > 0 && len(naming(i-1)) > 0 || i == 0 && len(subjectSpans(sentence{title, text.Tokens(title)}, subject, "")) > 0) {
				spans = resumedSubject(cut.sentence(i), cut.amounts(i))
			}
			if len(spans) > 0 && slices.ContainsFunc(c.latest(cut.sentence(i), cut.amounts(i), spans), c.crossedBy) {
				return i, true
			}
		}
	}
	return 0, false
}

// valueOf returns q in the unit of the bound.
func (c comparison) valueOf(q text.Quantity) (float64, bool) {
	switch {
	case c.bound.Unit == "" && q.Unit != "":
		return q.Value, !c.counts && (q.IsMoney() || math.Abs(c.bound.Value) < 1000)
	case q.Unit == "" && c.bound.IsMoney():
		return q.Value, true
	}
	return q.In(c.bound.Unit)
}

// mayBeCrossedBy is false only if q stays within the bound, whatever the words around it.
func (c comparison) mayBeCrossedBy(q text.Quantity) bool {
	value, fits := c.valueOf(q)
	return fits && (c.crossedBy(level{value: value}) || c.crossedBy(level{value: value, beyond: 1}) || c.crossedBy(level{value: value, beyond: -1}))
}

func (c comparison) crossedBy(l level) bool {
	side := l.beyond // "over 5" is past a bound of 5
	if difference := l.value - c.bound.Value; math.Abs(difference) > 1e-9*math.Abs(c.bound.Value) {
		side = int(math.Copysign(1, difference))
	}
	switch {
	case l.beyond != 0 && l.beyond != side && !l.near:
		return false // "under 5" may be on either side of 3
	case side == 0:
		return c.operator == "<=" || c.operator == ">="
	}
	return c.operator == "!=" || (side > 0) == (c.operator[0] == '>')
}
