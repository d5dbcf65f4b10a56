package english

import (
	"math"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// A comparison fires on a number that belongs to its subject and crosses its bound.
type comparison struct {
	subjects [][]Slot // the holder's words, then each cue
	operator string
	bound    Quantity
	words    string // the subject, as its holder wrote it
	plural   bool   // so it may be things that are counted
}

// Comparison returns the pattern of a rule such as "fee > 2.5%", or says what the rule lacks. Each cue is other words for its subject.
func Comparison(rule string, cues ...string) (_ Pattern, lack string) {
	c, lack := parseComparison(rule)
	if lack != "" {
		return nil, lack
	}
	for _, cue := range cues {
		c.addSubject(cue)
	}
	return c, ""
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
	bounds := Quantities(rest)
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
	s := Sentence{words, Tokens(words)}
	var slots []Slot
	head := 0 // how many slots stand before a preposition: "cost per lead" is a cost
	for i, t := range s.tokens {
		switch {
		case head == 0 && s.wordIn(i, prepositions):
			head = len(slots)
		case t.Stop, t.Word == "number" && s.wordIn(i+1, "of"):
		case i > 0 && s.wordIn(i, "rate level count") && Weight(s.tokens[i-1].Term) == 1:
			// An uncommon word says enough by itself: "churn" for "churn rate".
		default:
			slots = append(slots, newSlot(t))
		}
	}
	if len(slots) > 0 {
		c.subjects = append(c.subjects, slices.Concat(slots[head:], slots[:head]))
	}
}

func (c comparison) Needs() [][]string {
	var all [][]string
	for _, subject := range c.subjects {
		last := len(subject) - 1
		said := slices.DeleteFunc(slices.Clone(subject[:last]), func(s Slot) bool { return text.Among(s.terms[0], periods) })
		all = append(all, combinations(append(said, subject[last]))...)
	}
	return all
}

func (c comparison) Find(in Text) (at []int) {
	for i := range in.Len() {
		if in.MayHaveAmount(i) && slices.ContainsFunc(c.subjects, func(subject []Slot) bool {
			return slices.ContainsFunc(c.levels(in, i, subject), c.crossedBy)
		}) {
			at = append(at, i)
		}
	}
	return at
}

// longestTitle bounds, in bytes, what may be read again for each word.
const longestTitle = 1000

// naming returns where sentence i names the subject. Sentence -1 is the title.
func naming(in Text, i int, subject []Slot) []span {
	title := in.Title()[:min(len(in.Title()), longestTitle)]
	switch {
	case i < 0:
		return subjectSpans(Sentence{title, Tokens(title)}, subject, "")
	case !in.MayHave(i, subject[len(subject)-1:]):
		return nil
	}
	return subjectSpans(in.Sentence(i), subject, title)
}

// levels returns those that sentence i gives the subject, or none if they cannot cross the bound.
func (c comparison) levels(in Text, i int, subject []Slot) []level {
	head := subject[len(subject)-1:]
	if i > 0 && !in.MayHave(i, head) && !in.MayHave(i-1, head) {
		return nil
	}
	if cells := cellsOf(in.Sentence(i)); cells != nil {
		return c.levelsInRow(cells, subject, in.Title()[:min(len(in.Title()), longestTitle)])
	}
	if !slices.ContainsFunc(in.Amounts(i), c.mayBeCrossedBy) {
		return nil
	}
	spans := naming(in, i, subject)
	if len(spans) == 0 && len(naming(in, i-1, subject)) > 0 {
		spans = resumedSubject(in.Sentence(i), in.Amounts(i))
	}
	if len(spans) == 0 {
		return nil
	}
	return c.latest(in.Sentence(i), in.Amounts(i), spans)
}

// Nearly finds an amount past the bound that may be the subject's: the subject is
// named just before it or in the title, or the sentence is not English and cannot be read.
func (c comparison) Nearly(in Text) (NearMiss, bool) {
	const reach = 2 // sentences
	for i := range in.Len() {
		if !in.MayHaveAmount(i) {
			continue
		}
		s := in.Sentence(i)
		if cellsOf(s) != nil {
			continue // its headings say what each amount is
		}
		at := slices.IndexFunc(in.Amounts(i), func(q Quantity) bool { return c.crossedAsStated(s, q) })
		if at < 0 || slices.ContainsFunc(c.subjects, func(subject []Slot) bool { return len(c.levels(in, i, subject)) > 0 }) {
			continue
		}
		q := in.Amounts(i)[at]
		miss := NearMiss{Sentences: []string{s.text}, Quote: s.text, Amount: true, Claim: "The " + c.words + " will be " + s.text[q.Start:q.End] + "."}
		names := func(j int) bool {
			return slices.ContainsFunc(c.subjects, func(subject []Slot) bool { return len(naming(in, j, subject)) > 0 })
		}
		for j := i; j >= max(i-reach, 0); j-- {
			if !names(j) {
				continue
			}
			if j < i {
				miss.Sentences, miss.Quote = []string{in.Sentence(j).text, s.text}, in.Quote(j, i)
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
func (c comparison) crossedAsStated(s Sentence, q Quantity) bool {
	value, fits := c.valueOf(q)
	if !fits || q.Unit == "" && c.bound.Unit != "" {
		return false
	}
	l, link := qualified(s, q)
	l.value = value
	return c.crossedBy(l) && !isChange(s, q, link) && s.states(q.First) && whenHeld(s, q, link) != former && !isDenied(s, q, link)
}

// valueOf returns q in the unit of the bound.
func (c comparison) valueOf(q Quantity) (float64, bool) {
	switch {
	case c.bound.Unit == "" && q.Unit != "":
		return q.Value, q.IsMoney() || math.Abs(c.bound.Value) < 1000
	case q.Unit == "" && c.bound.IsMoney():
		return q.Value, true
	}
	return q.In(c.bound.Unit)
}

// mayBeCrossedBy is false only if q stays within the bound, whatever the words around it.
func (c comparison) mayBeCrossedBy(q Quantity) bool {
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

// comparingWords gives the wordings of each sign, longer ones first.
const comparingWords = ">=:at least,at or above,reaches or exceeds;<=:at most,at or below;" +
	">:more than,greater than,higher than,longer than,larger than,over,above,exceeds,exceed,exceeding,beyond,past,tops,passes,surpasses;" +
	"<:less than,fewer than,lower than,shorter than,smaller than,under,below,beneath"

// longestSubject is how many words a plain comparison may have before its verb.
const longestSubject = 4

// AsComparison returns the rule for a trigger that is plainly a comparison,
// such as "burn over 90k" or "if churn exceeds 5%".
func AsComparison(trigger string) (rule string, ok bool) {
	trigger = strings.TrimRight(strings.Join(strings.Fields(trigger), " "), ".")
	s := Sentence{trigger, Tokens(trigger)}
	amounts := QuantitiesIn(trigger, s.tokens)
	if len(amounts) != 1 || !isPlainTail(s, amounts[0]) {
		return "", false
	}
	bound := amounts[0]
	sign, end := signBefore(s, bound)
	for end > 0 && (s.wordIn(end-1, auxiliaries) || s.wordIn(end-1, "ever to stays remains takes") || end > 1 && s.is(end-1, moving) && !s.wordIn(end-1, "increase change cut")) {
		end--
	}
	first := 0
	for first < end && s.wordIn(first, "if when once the our my their its") {
		first++
	}
	if sign == "" || first == end || end-first > longestSubject || slices.ContainsFunc(s.tokens[first:end], func(t text.Token) bool {
		return t.Stop && !text.Among(t.Word, "of per")
	}) {
		return "", false
	}
	rule = trigger[s.tokens[first].Start:s.tokens[end-1].End] + " " + sign + " " + trigger[bound.Start:]
	if _, lack := parseComparison(rule); lack != "" {
		return "", false
	}
	return rule, true
}

// isPlainTail reports whether no more than a noun or a period follows the bound.
func isPlainTail(s Sentence, bound Quantity) bool {
	next := bound.Last + 1
	switch len(s.tokens) - next {
	case 0:
		return true
	case 1:
		return s.gap(next) == "/" || bound.Unit == "" && !s.tokens[next].Stop
	}
	return len(s.tokens)-next == 2 && s.wordIn(next, "a per")
}

// signBefore returns the sign that stands before the bound, and the token where its words start.
func signBefore(s Sentence, bound Quantity) (sign string, start int) {
	if bound.First == 0 {
		return "", 0
	}
	if sign := strings.TrimSpace(s.text[s.tokens[bound.First-1].End:bound.Start]); sign != "" {
		return sign, bound.First
	}
	before := strings.ToLower(s.text[:bound.Start])
	for row := range strings.SplitSeq(comparingWords, ";") {
		sign, wordings, _ := strings.Cut(row, ":")
		for words := range strings.SplitSeq(wordings, ",") {
			if strings.HasSuffix(before, " "+words+" ") {
				return sign, bound.First - strings.Count(words, " ") - 1
			}
		}
	}
	return "", 0
}
