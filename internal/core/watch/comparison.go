package watch

import (
	"math"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A comparison fires on a number that belongs to its subject and crosses its bound.
type comparison struct {
	subjects [][]slot // the holder's words, then each cue
	operator string
	bound    text.Quantity
	words    string // the subject, as its holder wrote it
	plural   bool   // so it may be things that are counted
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
	c.words = strings.TrimSpace(arg[:at])
	c.plural = strings.HasSuffix(c.words, "s") && !strings.HasSuffix(c.words, "ss")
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

func (c comparison) fires(cut *cutter) (at []int) {
	for i, place := range cut.r.places {
		if place.mayHaveAmount && slices.ContainsFunc(c.subjects, func(subject []slot) bool {
			return slices.ContainsFunc(c.levels(cut, i, subject), c.crossedBy)
		}) {
			at = append(at, i)
		}
	}
	return at
}

// longestTitle bounds, in bytes, what may be read again for each word.
const longestTitle = 1000

// naming returns where sentence i names the subject. Sentence -1 is the title.
func naming(cut *cutter, i int, subject []slot) []span {
	title := cut.r.item.Title[:min(len(cut.r.item.Title), longestTitle)]
	switch {
	case i < 0:
		return subjectSpans(sentence{title, text.Tokens(title)}, subject, "")
	case !cut.r.mayHave(i, subject[len(subject)-1]):
		return nil
	}
	return subjectSpans(cut.sentence(i), subject, title)
}

// levels returns those that sentence i gives the subject, or none if they cannot cross the bound.
func (c comparison) levels(cut *cutter, i int, subject []slot) []level {
	head := subject[len(subject)-1]
	if i > 0 && !cut.r.mayHave(i, head) && !cut.r.mayHave(i-1, head) || !slices.ContainsFunc(cut.amounts(i), c.mayBeCrossedBy) {
		return nil
	}
	spans := naming(cut, i, subject)
	if len(spans) == 0 && len(naming(cut, i-1, subject)) > 0 {
		spans = resumedSubject(cut.sentence(i), cut.amounts(i))
	}
	if len(spans) == 0 {
		return nil
	}
	return c.latest(cut.sentence(i), cut.amounts(i), spans)
}

// nearly finds an amount past the bound that may be the subject's: the subject is
// named just before it or in the title, or the sentence is not English and cannot be read.
func (c comparison) nearly(cut *cutter) (NearMiss, bool) {
	const reach = 2 // sentences
	for i, place := range cut.r.places {
		if !place.mayHaveAmount {
			continue
		}
		s := cut.sentence(i)
		at := slices.IndexFunc(cut.amounts(i), func(q text.Quantity) bool { return c.crossedAsStated(s, q) })
		if at < 0 || slices.ContainsFunc(c.subjects, func(subject []slot) bool { return len(c.levels(cut, i, subject)) > 0 }) {
			continue
		}
		q := cut.amounts(i)[at]
		miss := NearMiss{Sentences: []string{s.text}, Quote: s.text, Amount: true, Claim: "The " + c.words + " will be " + s.text[q.Start:q.End] + "."}
		names := func(j int) bool {
			return slices.ContainsFunc(c.subjects, func(subject []slot) bool { return len(naming(cut, j, subject)) > 0 })
		}
		for j := i; j >= max(i-reach, 0); j-- {
			if !names(j) {
				continue
			}
			if j < i {
				miss.Sentences = []string{cut.r.quote(j, j), s.text}
			}
			if cut.r.places[j].stretch == place.stretch {
				miss.Quote = cut.r.quote(j, i)
			}
			return miss, true
		}
		if miss.Unread = !names(-1); !miss.Unread || q.Unit != "" && !isEnglish(s) {
			return miss, true
		}
	}
	return NearMiss{}, false
}

// crossedAsStated reports whether q, in the bound's kind of unit, is past it and is stated as a level of something.
func (c comparison) crossedAsStated(s sentence, q text.Quantity) bool {
	value, fits := c.valueOf(q)
	if !fits || q.Unit == "" && c.bound.Unit != "" {
		return false
	}
	l, link := qualified(s, q)
	l.value = value
	return c.crossedBy(l) && !isChange(s, q, link) && s.states(q.First) && whenHeld(s, q, link) != former && !isDenied(s, q, link)
}

// valueOf returns q in the unit of the bound.
func (c comparison) valueOf(q text.Quantity) (float64, bool) {
	switch {
	case c.bound.Unit == "" && q.Unit != "":
		return q.Value, q.IsMoney() || math.Abs(c.bound.Value) < 1000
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
